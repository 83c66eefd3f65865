import { describe, expect, it } from 'vitest';
import { Refitting } from './refitting.ts';

const WINDOW = 600;
const USUAL = { scores: { judge: 0.75 }, builtIn: [0.75, 0.5, 0.5] };

async function refits(simulation, count, world) {
  for (let refit = 0; refit < count; refit++) {
    simulation.votes(WINDOW / 2, world);
    await simulation.refit();
  }
}

async function steady() {
  const simulation = new Refitting({
    builtIn: 3,
    settings: { retrain: { window: WINDOW }, search: { trials: 3 } },
  });
  await refits(simulation, 4, USUAL);
  return simulation;
}

describe('an importance incident', () => {
  it('is not raised by a window that grows, nor by a thorough refit after light ones', async () => {
    const simulation = await steady();
    await simulation.refit(true);
    expect(simulation.incidents()).toEqual([]);
  });

  it('names both metrics when voters switch, and stays shut once accepted', async () => {
    const simulation = await steady();
    const switched = { ...USUAL, builtIn: [0.5, 0.75, 0.5] };
    await refits(simulation, 3, switched);
    const [incident] = simulation.incidents('importance');
    expect(incident).toMatchObject({ severity: 'warn', status: 'open' });
    expect(incident.metrics.toSorted()).toEqual(['m0', 'm1']);
    const moves = Object.fromEntries(
      incident.shares.map(({ name, before, after }) => [name, after - before]),
    );
    expect(moves.m0).toBeLessThan(-0.1);
    expect(moves.m1).toBeGreaterThan(0.1);
    simulation.accept(incident.id, 'New raters.');
    await refits(simulation, 4, switched);
    expect(simulation.incidents('importance')).toMatchObject([{ status: 'accepted' }]);
  });

  it('leaves a failing judge to its agreement incident, which says how the shares moved', async () => {
    const simulation = await steady();
    await refits(simulation, 3, { ...USUAL, scores: { judge: 0.5 } });
    const [incident, ...others] = simulation.incidents();
    expect([incident.kind, others]).toEqual(['agreement', []]);
    expect(incident.shares[0].name).toBe('judge');
    expect(incident.shares[0].after).toBeLessThan(incident.shares[0].before);
  });
});
