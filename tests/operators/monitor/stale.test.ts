import { describe, expect, it } from 'vitest';
import { scratch } from '../../support/cli.ts';
import { DAY, HOUR, MINUTE, Simulation, START } from './simulation.ts';

/** An output a minute. A judge scores a tenth of them, and there are 300 votes a day, both at random. */
function traffic(simulation, span, { judge = 'judge', votes = 300, records = true } = {}) {
  for (let passed = 0; passed < span; passed += MINUTE) {
    const time = simulation.pass(MINUTE);
    const scores = new Map(judge && simulation.random() < 0.1 ? [[judge, 1]] : []);
    if (records) simulation.output({ scores });
    if (simulation.random() < votes / 1440) simulation.cast(simulation.blankVote({ time }));
    if (simulation.context.replay) continue;
    simulation.refitted({ segments: {} }, time);
    simulation.monitor.tick();
  }
}

describe.each([
  ['in a replay', true],
  ['live', false],
])('stale, %s,', (_, replay) => {
  const running = (span = 4 * DAY) => {
    const simulation = new Simulation({ replay });
    traffic(simulation, span);
    return simulation;
  };

  it('is silent on sparse traffic, and on what never started', () => {
    expect(running(30 * DAY).incidents()).toEqual([]);
    const voteless = new Simulation({ replay });
    traffic(voteless, 3 * DAY, { judge: null, votes: 0 });
    expect(voteless.incidents()).toEqual([]);
  });

  it('is silent on votes that come in office hours', () => {
    const simulation = new Simulation({ replay });
    for (let day = 0; day < 10; day++) {
      traffic(simulation, 8 * HOUR, { votes: 900 });
      traffic(simulation, 16 * HOUR, { votes: 0 });
    }
    expect(simulation.incidents()).toEqual([]);
  });

  it('fires when the votes stop, and recovers when they return', () => {
    const simulation = running();
    traffic(simulation, 7 * HOUR, { votes: 0 });
    expect(simulation.incidents()).toMatchObject([{ kind: 'stale', status: 'open', stopped: ['votes'] }]);
    traffic(simulation, HOUR);
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });

  it("fires when only the judge's scores stop, and ends when its next version starts", () => {
    const simulation = running();
    traffic(simulation, 5 * HOUR, { judge: null });
    expect(simulation.incidents()).toMatchObject([{ status: 'open', metrics: ['judge'], severity: 'page' }]);
    traffic(simulation, 5 * HOUR, { judge: 'judge@2' });
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });

  it('lets a version retire, but not its successor', () => {
    const simulation = running();
    traffic(simulation, 2 * DAY, { judge: 'judge@2' });
    expect(simulation.incidents()).toEqual([]);
    traffic(simulation, DAY, { judge: null });
    expect(simulation.incidents()).toMatchObject([{ metrics: ['judge@2'] }]);
  });

  it('opens one incident when everything stops', () => {
    const simulation = running();
    traffic(simulation, DAY, { records: false, votes: 0 });
    traffic(simulation, DAY);
    expect(simulation.incidents()).toMatchObject([{ stopped: ['records', 'votes'], status: 'recovered' }]);
  });

  it('counts scores that come as feedback', () => {
    const simulation = running();
    for (let hour = 0; hour < 24; hour++) {
      traffic(simulation, HOUR / 2, { judge: null });
      simulation.send({ type: 'scores', names: ['judge'], time: simulation.time }, simulation.time);
    }
    expect(simulation.incidents()).toEqual([]);
  });

  it('expects no more of what was accepted as gone', () => {
    const simulation = running();
    traffic(simulation, DAY, { judge: null });
    expect(simulation.accept('stale-1', 'The judge is retired.')).toBe(true);
    traffic(simulation, DAY, { judge: null });
    expect(simulation.incidents()).toMatchObject([{ status: 'accepted' }]);
  });
});

describe('stale', () => {
  it('measures silence on the wall clock, across a restart, and exactly as set', () => {
    const simulation = new Simulation({
      replay: false,
      folder: scratch(),
      settings: { watch: { stale: { records: '5m' } } },
    });
    traffic(simulation, HOUR, { votes: 0 });
    simulation.pass(4 * MINUTE);
    simulation.restart();
    simulation.monitor.tick();
    expect(simulation.incidents()).toEqual([]);
    simulation.pass(2 * MINUTE);
    simulation.monitor.tick();
    expect(simulation.incidents()).toMatchObject([{ stopped: ['records'] }]);
    simulation.restart({ loseStore: true });
    simulation.output();
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });

  it('is silent on a backfill of old records', () => {
    const simulation = new Simulation({ replay: false });
    for (let i = 0; i < 500; i++) {
      simulation.output({}, { time: START - 100 * DAY + i * HOUR });
      simulation.monitor.tick();
    }
    expect(simulation.incidents()).toEqual([]);
  });

  it('is silent in a replay whose times are absent at first, or out of order', () => {
    const simulation = new Simulation();
    for (let i = 0; i < 5000; i++) {
      const time = i < 100 ? 0 : START + Math.floor(simulation.random() * 30 * DAY);
      simulation.output({ scores: new Map(i % 10 === 0 ? [['judge', 1]] : []) }, { time });
      if (i % 5 === 0) simulation.cast(simulation.blankVote({ time }));
    }
    simulation.finish();
    expect(simulation.incidents()).toEqual([]);
  });

  it('warns when votes wait too long for a refit', () => {
    const simulation = new Simulation({ replay: false });
    simulation.votes(5);
    simulation.pass(61 * MINUTE);
    simulation.monitor.tick();
    expect(simulation.incidents()).toMatchObject([{ stopped: ['refits'], severity: 'warn' }]);
    simulation.refitted({ segments: {} }, simulation.time);
    simulation.pass(DAY);
    simulation.monitor.tick();
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });
});
