import { describe, expect, it } from 'vitest';
import { entryLayout } from '../../../schemas/arrow/layouts.ts';
import { DAY, MINUTE, Simulation } from './simulation.ts';

const judge = (agreement, more = {}) => ({ scores: { judge: agreement }, ...more });
const monitorOf = (simulation, metric = 'judge') =>
  simulation.monitor.monitors().find((monitor) => monitor.metric === metric && monitor.segment === 'all');

function broken(setup = {}) {
  const simulation = new Simulation(setup);
  simulation.votes(5000);
  simulation.votes(1500, judge(0.45));
  return simulation;
}

describe('an agreement incident', () => {
  it('opens once for one step from 65% to 50%, however long it lasts', () => {
    const simulation = new Simulation({ builtIn: 4 });
    simulation.votes(5000, { builtIn: 0.65, scorer: 0.65 });
    simulation.votes(40_000, judge(0.5, { builtIn: [0.5, 0.56, 0.59, 0.65], scorer: 0.55 }));
    const [incident, ...others] = simulation.incidents();
    expect(others).toEqual([]);
    expect(incident).toMatchObject({ kind: 'agreement', status: 'open', severity: 'page', segment: 'all' });
    expect(incident.metrics).toEqual(['judge', 'scorer', 'm0', 'm1', 'm2']);
    expect(incident.before).toBeCloseTo(0.65, 1);
    expect(incident.after).toBeCloseTo(0.5, 1);
    expect(Math.abs(incident.start.atVote - 5000)).toBeLessThan(200);
  });

  it('stays shut as agreement moves from 60.0% to 59.8% over two million votes', () => {
    const simulation = new Simulation();
    const vote = simulation.judged(1);
    for (let i = 0; i < 2_000_000; i++) {
      vote.id = vote.request = String(i);
      vote.choice = simulation.random() < 0.6 - 0.002 * (i / 2_000_000) ? 'a' : 'b';
      simulation.cast(vote);
    }
    expect(simulation.incidents()).toEqual([]);
    expect(monitorOf(simulation).baseline.value).toBeCloseTo(0.6, 1);
  });

  it('holds a sure but small drop to the least that was asked for', () => {
    const incidents = [0.03, 0.15].map((minDrop) => {
      const simulation = new Simulation({ settings: { watch: { minDrop } } });
      simulation.votes(5000);
      simulation.votes(5000, judge(0.59));
      return simulation.incidents().length;
    });
    expect(incidents).toEqual([1, 0]);
  });

  it.each([
    [0.55, 900],
    [0.45, 300],
  ])('catches a drop to %f in a median of at most %i votes', (to, most) => {
    const delays = Array.from({ length: 15 }, (_, seed) => {
      const simulation = new Simulation({ seed });
      simulation.votes(5000, { scorer: 0.7 });
      return simulation.delay(3000, (votes) => simulation.votes(votes, judge(to, { scorer: 0.7 })));
    });
    expect(delays.sort((a, b) => a - b)[7]).toBeLessThanOrEqual(most);
  });

  it('catches a slow slide', () => {
    const simulation = new Simulation();
    simulation.votes(5000);
    for (let done = 0; done < 20_000; done += 100)
      simulation.votes(100, judge(0.65 - (0.15 * done) / 20_000));
    expect(simulation.incidents()).toMatchObject([{ status: 'open', metrics: ['judge'] }]);
  });

  it('names the one segment that fell', () => {
    const simulation = new Simulation();
    simulation.votes(6000);
    simulation.votes(6000, judge(0.48, { only: 'high' }));
    expect(simulation.incidents()).toMatchObject([{ segment: 'high', metrics: ['judge'] }]);
  });

  it('sees a metric move towards chance from below, and ignores one that moves away from it', () => {
    const simulation = new Simulation({ builtIn: 4 });
    simulation.votes(4000, { builtIn: [0.35, 0.35, 0.6, 0.5] });
    simulation.votes(4000, { builtIn: [0.46, 0.2, 0.75, 0.65] });
    const [incident, ...others] = simulation.incidents();
    expect([incident.metrics, others]).toEqual([['m0'], []]);
    expect(incident.message).toContain('moved towards chance');
  });

  it('is not raised by a scorer that gets better, nor by one that somebody pinned', () => {
    const simulation = new Simulation();
    simulation.votes(2000, { scorer: 0.4 });
    simulation.votes(4000, { scorer: 0.8 });
    simulation.monitor.handle({ type: 'pin', model: null });
    simulation.votes(3000, { scorer: 0.55 });
    expect(simulation.incidents()).toEqual([]);
  });

  it('gives intervals, and the ids of votes that the metric got wrong', () => {
    const simulation = new Simulation();
    const wrong = new Set();
    for (let i = 0; i < 3000; i++) {
      const vote = simulation.judged(simulation.random() - (i < 2000 ? 0.25 : 0.6));
      if (vote.a.scores.get('judge') < -0.4) wrong.add(vote.id);
      simulation.cast(vote);
    }
    const [{ drops, disagreements }] = simulation.incidents();
    expect(drops[0].before.low).toBeLessThan(0.75);
    expect(drops[0].before.high).toBeGreaterThan(0.75);
    expect(drops[0].after.high).toBeLessThan(0.5);
    expect(disagreements).toHaveLength(10);
    expect(disagreements.filter(({ ids }) => !wrong.has(ids[0]))).toEqual([]);

    const [deleted] = disagreements[0].ids;
    simulation.monitor.handle({ type: 'delete', id: deleted });
    simulation.votes(2000, judge(0.4));
    expect(simulation.incidents()[0].disagreements.flatMap(({ ids }) => ids)).not.toContain(deleted);
  });

  it('says whether the pairs got harder or the metric worse', () => {
    const causeAfter = (change) => {
      const simulation = new Simulation();
      simulation.mixedVotes(5000, 0.6);
      change(simulation);
      return simulation.incidents()[0];
    };
    const harder = causeAfter((simulation) => simulation.mixedVotes(4000, 0.1));
    expect(harder).toMatchObject({
      cause: 'harder-pairs',
      severity: 'info',
      message: expect.stringContaining('closer than before, which explains it'),
    });
    expect(causeAfter((simulation) => simulation.votes(2000, judge(0.5))).cause).toBe('metric');
    const stuck = (simulation) => Array.from({ length: 2000 }, () => simulation.cast(simulation.judged(0)));
    expect(causeAfter(stuck).cause).toBe('metric');
  });

  it('keeps two changes apart', () => {
    const simulation = new Simulation();
    simulation.votes(4000, { scores: { judge: 0.7, style: 0.7 } });
    simulation.votes(4000, { scores: { judge: 0.5, style: 0.7 } });
    simulation.votes(1000, { scores: { judge: 0.5, style: 0.5 } });
    expect(simulation.incidents().map(({ metrics }) => metrics)).toEqual([['judge'], ['style']]);
  });

  it('recovers, keeps the old baseline, and can open again', async () => {
    const simulation = broken();
    const published = async () =>
      entryLayout
        .rows((await simulation.monitor.process({})).alerts)
        .map(({ value }) => JSON.parse(value).status);
    expect(await published()).toEqual(['open']);
    simulation.votes(2000);
    expect(await published()).toEqual(['recovered']);
    expect(monitorOf(simulation).baseline.value).toBeGreaterThan(0.63);
    simulation.votes(1000, judge(0.45));
    expect(simulation.incidents().map(({ id, status }) => [id, status])).toEqual([
      ['agreement-1', 'recovered'],
      ['agreement-2', 'open'],
    ]);
  });

  it('takes the new level as its baseline once accepted', () => {
    const simulation = new Simulation();
    simulation.votes(5000, judge(0.8));
    simulation.votes(400, judge(0.65));
    expect(simulation.accept('agreement-9', 'No such incident.')).toBe(false);
    expect(simulation.accept('agreement-1', 'A cheaper judge.')).toBe(true);
    expect(simulation.accept('agreement-1', 'Again.')).toBe(false);
    simulation.votes(8000);
    expect(simulation.incidents()).toMatchObject([
      { status: 'accepted', closed: { reason: 'A cheaper judge.' } },
    ]);
    simulation.votes(1000, judge(0.45));
    expect(simulation.incidents()[1].before).toBeCloseTo(0.65, 1);
  });
});

describe('a request', () => {
  it('counts once, so like votes raise nothing', () => {
    const simulation = new Simulation();
    simulation.votes(40_000, { alike: 20 });
    simulation.finish();
    expect(simulation.incidents()).toEqual([]);
    expect(monitorOf(simulation).requests).toBe(2000);
  });

  it('enters after fifty other votes or ten minutes, and not again', () => {
    const simulation = new Simulation({ replay: false });
    const cast = (fields) => simulation.cast(simulation.judged(1, fields));
    cast({ request: 'first' });
    for (let i = 0; i < 49; i++) cast({ request: 'busy' });
    expect(monitorOf(simulation)).toBeUndefined();
    cast({ request: 'busy' });
    expect(monitorOf(simulation).requests).toBe(1);
    cast({ request: 'first' });
    simulation.pass(10 * MINUTE);
    simulation.monitor.tick();
    expect(monitorOf(simulation).requests).toBe(2);
  });

  it('leaves out ties and targeted votes', () => {
    const simulation = new Simulation();
    for (const fields of [{}, { choice: 'tie' }, { targeted: true }])
      simulation.cast(simulation.judged(1, fields));
    simulation.finish();
    expect(monitorOf(simulation).requests).toBe(1);
  });

  it.each([0, 300, 6000])('counts a vote once when it changes %i votes later', (lag) => {
    const simulation = new Simulation();
    const vote = simulation.judged(1);
    simulation.cast(vote);
    simulation.votes(lag);
    simulation.cast({ ...vote, choice: 'b' }, undefined, vote);
    simulation.finish();
    expect(monitorOf(simulation).requests).toBe(lag + 1);
  });

  it.each([0, 200])('takes in a score that comes %i votes after its vote', (lag) => {
    const simulation = new Simulation();
    const waiting = [];
    for (let i = 0; i < 4000; i++) {
      const scored = simulation.judged(simulation.random() - (i < 3000 ? 0.3 : 0.6), { prediction: 0.7 });
      const bare = {
        ...scored,
        a: { ...scored.a, scores: new Map() },
        b: { ...scored.b, scores: new Map() },
      };
      simulation.cast(bare);
      if (waiting.push([scored, undefined, bare]) > lag) simulation.cast(...waiting.shift());
    }
    simulation.finish();
    expect(simulation.incidents()).toMatchObject([{ metrics: ['judge'] }]);
    expect(monitorOf(simulation, 'scorer').requests).toBe(4000);
  });
});

describe("the user's judges", () => {
  it('gives a new version a baseline of its own', () => {
    const simulation = new Simulation();
    simulation.votes(3000, judge(0.8));
    simulation.votes(3000, { scores: { 'judge@2': 0.6 } });
    expect(simulation.incidents()).toEqual([]);
    expect(monitorOf(simulation, 'judge@2').baseline.value).toBeCloseTo(0.6, 1);
  });

  it('turns a lower-is-better score round', () => {
    const simulation = new Simulation({ settings: { lowerIsBetter: ['judge'] } });
    simulation.votes(1000, { scores: { 'judge@2': 0.3 } });
    expect(monitorOf(simulation, 'judge@2').baseline.value).toBeCloseTo(0.7, 1);
  });

  it('watches pairwise verdicts, apart from scores of the same name', () => {
    const simulation = new Simulation();
    for (let i = 0; i < 3000; i++) {
      const verdict = simulation.random() < (i < 2000 ? 0.8 : 0.5) ? 'a' : 'b';
      simulation.cast(simulation.judged(1, { verdicts: new Map([['judge', verdict]]) }));
    }
    expect(simulation.incidents()).toMatchObject([{ metrics: ['judge:verdict'], cause: 'metric' }]);
  });

  it('flags a score from the start, until it is shown to beat chance', () => {
    const simulation = new Simulation();
    const world = { scores: { judge: 0.7, ['__proto__']: 0.5 } };
    const flagged = () =>
      simulation.monitor.monitors().flatMap(({ metric, unproven }) => (unproven ? [metric] : []));
    simulation.votes(55, world);
    expect(flagged()).toEqual(['judge', '__proto__']);
    simulation.votes(2000, world);
    expect(flagged()).toEqual(['__proto__']);
    expect(simulation.incidents()).toEqual([]);
  });
});

describe('a monitor', () => {
  const after = (votes, every, watch = {}) => {
    const simulation = new Simulation({ settings: { watch } });
    simulation.votes(votes, { every });
    return monitorOf(simulation);
  };

  it('says that it is learning', () => {
    expect(after(120)).toMatchObject({ learning: true, baseline: null, detectableDrop: null });
    expect(after(200).learning).toBe(false);
  });

  it('can detect less at a slower rate of votes', () => {
    expect(after(3000, DAY / 3000).detectableDrop).toBeLessThan(0.06);
    expect(after(3000, DAY / 30).detectableDrop).toBeGreaterThan(0.15);
  });

  it('catches the drop that it says it can about half the time', () => {
    const drop = after(3000, DAY / 100).detectableDrop;
    const caught = Array.from({ length: 30 }, (_, seed) => {
      const simulation = new Simulation({ seed });
      simulation.votes(3000, { every: DAY / 100 });
      simulation.votes(700, judge(0.65 - drop, { every: DAY / 100 }));
      return simulation.incidents().length;
    });
    expect(caught.filter(Boolean).length).toBeGreaterThan(10);
    expect(caught.filter(Boolean).length).toBeLessThan(26);
  });

  it('is as strict as a budget per month needs at its rate of votes', () => {
    const ratio = (every) =>
      after(2000, every, { per: 'month' }).detectableDrop / after(2000, every).detectableDrop;
    expect(ratio(DAY / 300)).toBeLessThan(0.9);
    expect(ratio((30 * DAY) / 1e6)).toBeCloseTo(1, 5);
    expect(ratio(100)).toBeGreaterThan(1.05);
  });

  it('keeps to a budget that is loose enough to count', () => {
    const simulation = new Simulation({ settings: { watch: { falseAlarms: 400 } } });
    let incidents = 0;
    while (simulation.joined < 100_000) {
      simulation.votes(500, { scorer: 0.7 });
      for (const { id } of simulation.incidents()) incidents += Number(simulation.accept(id, 'False.'));
    }
    expect(incidents).toBeGreaterThan(0);
    expect(incidents).toBeLessThanOrEqual(40);
  });
});
