import { describe, expect, it } from 'vitest';
import { normal } from '../../../lib/statistics/random.ts';
import { Simulation, side } from './simulation.ts';

describe('thumbs and lone ratings', () => {
  it("catch a sampled judge's fall from an AUC of 0.70 to 0.55 within two days, with no votes", () => {
    const simulation = new Simulation();
    for (let day = 0; day < 4; day++) simulation.dayOfThumbs(0.7);
    expect(simulation.incidents()).toEqual([]);
    for (let day = 0; day < 2; day++) simulation.dayOfThumbs(0.55);
    const [incident, ...others] = simulation.incidents();
    expect(others).toEqual([]);
    expect(incident).toMatchObject({
      metrics: ['judge'],
      atVote: 0,
      cause: null,
      drops: [{ signal: 'thumbs' }],
    });
    expect(incident.before).toBeCloseTo(0.7, 1);
    expect(incident.after).toBeCloseTo(0.55, 1);
  });

  const judged = (score) => side({ scores: new Map([['judge', score]]) });

  it('raise no agreement incident when only the share of thumbs up changes', () => {
    const simulation = new Simulation();
    for (let i = 0; i < 30_000; i++) {
      const up = simulation.random() < (i < 10_000 ? 0.5 : 0.97);
      simulation.opine({ text: judged(Number(up) + normal(simulation.random)), thumb: up ? 'up' : 'down' });
    }
    expect(simulation.incidents('agreement')).toEqual([]);
    expect(simulation.monitor.monitors()[0].baseline.value).toBeCloseTo(0.76, 1);
  });

  it('watch ratings in the same way', () => {
    const simulation = new Simulation();
    for (let i = 0; i < 3000; i++) {
      const rating = Math.ceil(5 * simulation.random());
      simulation.opine({ text: judged((i < 2000 ? rating : 0) + normal(simulation.random)), rating });
    }
    expect(simulation.incidents()).toMatchObject([{ metrics: ['judge'], drops: [{ signal: 'ratings' }] }]);
  });

  it('are not swayed by a pile of thumbs on one output', () => {
    const simulation = new Simulation();
    simulation.dayOfThumbs(0.7);
    for (let i = 0; i < 5000; i++) simulation.opine({ request: 'viral', text: judged(9), thumb: 'down' });
    simulation.dayOfThumbs(0.7, 2000);
    expect(simulation.incidents()).toEqual([]);
  });
});
