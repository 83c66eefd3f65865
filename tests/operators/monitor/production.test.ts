import { describe, expect, it } from 'vitest';
import { metricsFor } from '../../../lib/metrics/index.ts';
import { setDetails } from '../../../operators/monitor/drop-details.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { incidentAbout } from '../../app/report/summaries.ts';
import { scratch } from '../../support/cli.ts';
import { FAULTS, inject, isPlaced } from './faults.ts';
import { DAY, MINUTE, Simulation, START } from './simulation.ts';
import { TENTH, Traffic } from './traffic.ts';

const loud = (simulation) => simulation.incidents().filter(({ severity }) => severity !== 'info');
const metrics = (await metricsFor(parseConfig({ profile: 'fast' }))).filter(({ name }) =>
  ['words', 'unsupported_numbers'].includes(name),
);

/** Votes on which the judge agrees with the chance that `draw` gives, beside the vote's other fields. */
function cast(simulation, count, draw) {
  for (let i = 0; i < count; i++) {
    const time = simulation.pass(2 * MINUTE);
    const { agreement, ...fields } = draw(time);
    const lead = (simulation.random() < agreement ? 1 : -1) * (0.01 + simulation.random());
    simulation.cast(simulation.judged(lead, { time, ...fields }));
  }
}

function texts(simulation, count, { words = 100, defects = 0.02, ...fields } = {}) {
  const { random } = simulation;
  for (let i = 0; i < count; i++) {
    simulation.pass(MINUTE);
    simulation.output(
      { values: Float64Array.of(words * (0.7 + 0.6 * random()), Number(random() < defects)) },
      fields,
    );
  }
}

describe('with nothing broken', () => {
  const of = (customer) => ({
    agreement: customer === 'easy' ? 0.85 : 0.55,
    tags: new Map([['customer', customer]]),
  });

  it('a burst from a customer on whom the judge is worse gets a note that names the cause', () => {
    const simulation = new Simulation();
    cast(simulation, 4000, () => of(simulation.random() < 0.8 ? 'easy' : 'hard'));
    cast(simulation, 1500, () => of(simulation.random() < 0.05 ? 'easy' : 'hard'));
    expect(simulation.incidents()).toMatchObject([
      { severity: 'info', cause: 'mix', message: expect.stringContaining('mix of customer values') },
    ]);
  });

  it('a mix that flips at weekends raises nothing', () => {
    const simulation = new Simulation();
    cast(simulation, 12_000, (time) => {
      const isWeekend = [0, 6].includes(new Date(time).getUTCDay());
      return of(simulation.random() < (isWeekend ? 0.1 : 0.9) ? 'easy' : 'hard');
    });
    expect(loud(simulation)).toEqual([]);
  });

  it('noisy raters at night raise nothing', () => {
    const simulation = new Simulation();
    cast(simulation, 6000, (time) => {
      const isNight = time % DAY > DAY / 2;
      return { agreement: isNight ? 0.55 : 0.8, rater: `${isNight} ${Math.floor(5 * simulation.random())}` };
    });
    expect(loud(simulation)).toEqual([]);
  });

  it('unnamed raters who are noisy at night raise nothing after their first night', () => {
    const simulation = new Simulation();
    const draw = (time) => ({ agreement: time % DAY > DAY / 2 ? 0.55 : 0.85 });
    cast(simulation, 6000, draw);
    expect(loud(simulation).filter(({ time }) => Date.parse(time) > START + DAY)).toEqual([]);
    const known = loud(simulation).length;
    cast(simulation, 400, () => ({ agreement: 0.4 }));
    expect(loud(simulation).slice(known)).toMatchObject([{ severity: 'page' }]);
  });

  it('sources of another kind raise nothing', () => {
    const simulation = new Simulation({ metrics });
    texts(simulation, 1500, { sourceKind: 'long prose' });
    texts(simulation, 1000, { sourceKind: 'short dialogue', words: 30, defects: 0.3 });
    texts(simulation, 1000, { sourceKind: 'long prose' });
    expect(loud(simulation)).toEqual([]);
  });

  it('three weeks of production traffic raise nothing', () => {
    const simulation = new Simulation();
    new Traffic(simulation, { perDay: 600, outputs: 1, thumbs: 0.5 }).run(21);
    expect(loud(simulation)).toEqual([]);
  });
});

describe('in production traffic', () => {
  it.each(FAULTS)('"$name" raises one incident, in the right place', (fault) => {
    const outcome = inject(fault, { seed: 3 });
    expect(outcome.incidents).toHaveLength(1);
    expect(isPlaced(fault, outcome)).toBe(true);
  });

  it('a defect names its metric and its system, and recovers', () => {
    const simulation = new Simulation({ metrics });
    texts(simulation, 1500);
    texts(simulation, 200, { defects: 0.2 });
    expect(simulation.incidents()).toMatchObject([
      { kind: 'shift', severity: 'page', status: 'open', metrics: ['unsupported_numbers'], system: 'v1' },
    ]);
    texts(simulation, 1000);
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });

  it('a failure leads its incident, ahead of the defects that it brings', async () => {
    const simulation = new Simulation({
      metrics: (await metricsFor(parseConfig({ profile: 'fast' }))).filter(({ name }) =>
        ['unsupported_pronouns', 'refusal'].includes(name),
      ),
    });
    for (let i = 0; i < 1200; i++) {
      const refused = Number(simulation.random() < (i < 1000 ? 0.02 : 0.4));
      simulation.pass(MINUTE);
      simulation.output({ values: Float64Array.of(refused, refused) });
    }
    expect(simulation.incidents()).toMatchObject([{ metrics: ['refusal', 'unsupported_pronouns'] }]);
  });

  it('a further fault is led by its failure too, whichever figure seems to start last', () => {
    const incident = incidentAbout('judge');
    const detail = (metric, measure, step) => ({
      drop: { ...incident.drops[0], metric, measure, again: true },
      ...{ rank: 0, evidence: 20, start: { step, time: 0, atVote: 0 } },
    });
    const entry = { incident: { ...incident, metrics: [] } };
    setDetails(entry, [detail('supported_words', 'level', 905), detail('refusal', 'rate', 900)]);
    expect(entry.incident.metrics).toEqual(['refusal', 'supported_words']);
  });

  it('a second, worse fault escalates the incident, and shows the present level', () => {
    const simulation = new Simulation({ metrics });
    texts(simulation, 1500);
    texts(simulation, 1000, { words: 70 });
    expect(simulation.incidents()).toMatchObject([{ severity: 'warn', metrics: ['words'] }]);
    texts(simulation, 500, { words: 20 });
    const [incident, ...others] = simulation.incidents();
    expect([incident.severity, others]).toEqual(['page', []]);
    expect(incident.after).toBeLessThan(23);
  });

  it('a judge that falls again shows its present level', () => {
    const simulation = new Simulation();
    for (const [count, agreement] of [
      [3000, 0.8],
      [3000, 0.68],
      [1000, 0.4],
    ])
      cast(simulation, count, () => ({ agreement }));
    const [incident, ...others] = simulation.incidents();
    expect(others).toEqual([]);
    expect(incident.message).toContain('fell again');
    expect(incident.drops[0].again).toBe(true);
    expect(incident.after).toBeCloseTo(0.4, 1);
  });

  it('a tag is watched after many others have come and gone', () => {
    const simulation = new Simulation();
    let count = 0;
    cast(simulation, 100, () => ({ agreement: 0.8, tags: new Map([[`trial-${count++}`, 'yes']]) }));
    const ofCustomer = (broken) => () => {
      const customer = String(Math.floor(5 * simulation.random()));
      return { agreement: customer === broken ? 0.3 : 0.8, tags: new Map([['customer', customer]]) };
    };
    cast(simulation, 3000, ofCustomer(null));
    cast(simulation, 600, ofCustomer('2'));
    expect(loud(simulation)).toMatchObject([{ slice: { customer: '2' } }]);
  });

  it('a built-in metric pages only if it is listed', () => {
    const severities = [[], ['words']].map((page) => {
      const simulation = new Simulation({ metrics, settings: { watch: { page } } });
      simulation.votes(3000, { builtIn: [0.75, 0.5] });
      simulation.votes(1000, { builtIn: [0.5, 0.5] });
      return simulation.incidents().map(({ severity }) => severity);
    });
    expect(severities).toEqual([['warn'], ['page']]);
  });

  it('a local fault is found in the same way across restarts', () => {
    const [plain, restarted] = [false, true].map((restarts) => {
      const simulation = new Simulation({ folder: scratch() });
      const traffic = new Traffic(simulation, { perDay: 500, outputs: 1 });
      for (let day = 0; day < 10; day++) {
        if (day === 6)
          traffic.fault = (request) =>
            request.customer === TENTH && Object.assign(request, { score: 1, agreement: 0.2 });
        traffic.run(1);
        if (restarts) simulation.restart();
      }
      return simulation.incidents();
    });
    expect(plain.at(-1).slice).toMatchObject({ customer: TENTH });
    expect(restarted).toEqual(plain);
  });
});
