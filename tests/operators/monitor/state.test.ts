import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Table } from '../../../lib/state/table.ts';
import { scratch } from '../../support/cli.ts';
import { MINUTE, Simulation } from './simulation.ts';

const STEPS = 40;

/** The judge fails and mends, while a system gets worse and thumbs come in. */
function story(simulation, afterStep) {
  for (let step = 0; step < STEPS; step++) {
    const judge = step >= 15 && step < 25 ? 0.35 : 0.75;
    simulation.votes(74, { scores: { judge }, scorer: 0.7, alike: 1 + (step % 2), every: MINUTE / 10 });
    for (let i = 0; i < 30; i++)
      simulation.output({ quality: (step < 20 ? 0.6 : 0.3) + simulation.random() / 5 });
    simulation.dayOfThumbs(0.7, 30);
    afterStep(step);
  }
  simulation.finish();
  return { incidents: simulation.incidents(), monitors: simulation.monitor.monitors() };
}

const fresh = () => new Simulation({ builtIn: 2, folder: scratch() });

describe("the monitor's state", () => {
  it('gives the same result wherever batches end and restarts fall', () => {
    const undisturbed = story(fresh(), () => {});
    expect(undisturbed.incidents.map(({ id, status }) => `${id} ${status}`)).toEqual([
      'agreement-1 recovered',
      'quality-2 open',
    ]);
    const actions = fc.array(fc.constantFrom('nothing', 'save', 'restart'), {
      minLength: STEPS,
      maxLength: STEPS,
    });
    const property = fc.property(actions, (plan) => {
      const simulation = fresh();
      expect(story(simulation, (step) => simulation[plan[step]]?.())).toEqual(undisturbed);
    });
    fc.assert(property, { numRuns: 3, endOnFailure: true });
  });

  /** Feeds the same votes again, as the topics do. */
  function rebuilt(simulation, feed) {
    simulation.restart({ loseStore: true });
    const again = new Simulation();
    again.monitor = simulation.monitor;
    feed(again);
    return again;
  }

  const fall = (simulation) => {
    simulation.votes(3000, { scores: { judge: 0.8 }, every: 1000 });
    simulation.votes(1000, { scores: { judge: 0.6 }, every: 1000 });
  };

  it.each(['open', 'accepted'])(
    'keeps an %s incident, and opens no other, when the store is lost',
    (status) => {
      const simulation = new Simulation({ folder: scratch() });
      fall(simulation);
      if (status === 'accepted') simulation.accept('agreement-1', 'Expected.');
      const again = rebuilt(simulation, fall);
      again.votes(3000, { scores: { judge: 0.6 }, every: 1000 });
      expect(again.incidents()).toMatchObject([{ id: 'agreement-1', status }]);
    },
  );

  it('keeps a baseline whose votes the topics no longer hold', () => {
    const simulation = new Simulation({ folder: scratch() });
    simulation.votes(3000, { scores: { judge: 0.8 }, every: 1000 });
    simulation.restart({ loseStore: true });
    simulation.votes(400, { scores: { judge: 0.6 }, every: 1000 });
    expect(simulation.incidents()).toMatchObject([{ status: 'open', metrics: ['judge'] }]);
  });

  it('resets only the metric whose version changed', () => {
    const simulation = fresh();
    simulation.votes(3000, { builtIn: 0.75 });
    const [m0, m1] = simulation.context.metrics;
    simulation.restart({ context: { ...simulation.context, metrics: [m0, { ...m1, version: '2' }] } });
    simulation.votes(1000, { builtIn: 0.55 });
    expect(simulation.incidents()).toMatchObject([{ metrics: ['m0'] }]);
  });

  it('keeps the votes that still wait when a metric is added before the others', () => {
    const simulation = fresh();
    simulation.votes(200, { builtIn: [0.9, 0.1] });
    const added = { ...simulation.context.metrics[0], name: 'added' };
    const statuses = (given) =>
      given.monitor.monitors().map(({ metric, requests, baseline }) => [metric, requests, baseline]);
    simulation.restart({
      context: { ...simulation.context, metrics: [added, ...simulation.context.metrics] },
    });
    const undisturbed = fresh();
    undisturbed.votes(200, { builtIn: [0.9, 0.1] });
    for (const one of [simulation, undisturbed]) one.finish();
    expect(statuses(simulation)).toEqual(statuses(undisturbed));
  });

  it('drops the monitors of a segment that the settings no longer name', () => {
    const simulation = new Simulation({ folder: scratch(), settings: { segmentTags: ['site'] } });
    for (let i = 0; i < 500; i++) simulation.cast(simulation.judged(1), 'site=news');
    const segments = () => simulation.monitor.monitors().map(({ segment }) => segment);
    expect(segments()).toEqual(['all', 'site=news']);
    simulation.restart({ context: new Simulation().context });
    simulation.finish();
    expect(segments()).toEqual(['all']);
  });

  it('stops growing, and writes little for one more vote', () => {
    const simulation = fresh();
    const bytesAfter = (votes) => {
      simulation.votes(votes);
      simulation.save();
      return ['cached', 'state']
        .flatMap((name) => simulation.store.table(name).page())
        .reduce((sum, { value }) => sum + value.length, 0);
    };
    const settled = bytesAfter(55_000);
    expect(bytesAfter(55_000)).toBeLessThan(1.1 * settled);
    const put = vi.spyOn(Table.prototype, 'write');
    simulation.save();
    expect(put).not.toHaveBeenCalled();
    simulation.votes(1);
    simulation.save();
    expect(put.mock.calls.length).toBeLessThan(30);
    put.mockRestore();
  });
});
