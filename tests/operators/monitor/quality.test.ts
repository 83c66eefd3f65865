import { describe, expect, it } from 'vitest';
import { Simulation, side } from './simulation.ts';

function outputs(simulation, count, means) {
  for (let i = 0; i < count; i++) {
    for (const [system, mean] of Object.entries(means)) {
      simulation.output({ system, quality: mean + 0.4 * (simulation.random() - 0.5) });
    }
  }
}

function fallen(simulation = new Simulation()) {
  outputs(simulation, 1000, { v1: 0.6, v2: 0.6 });
  outputs(simulation, 300, { v1: 0.6, v2: 0.45 });
  return simulation;
}

describe('a quality incident', () => {
  it('names the system that fell, needs no votes, warns, and recovers', () => {
    const simulation = fallen();
    expect(simulation.incidents()).toMatchObject([
      { kind: 'quality', system: 'v2', metrics: ['quality'], severity: 'warn', status: 'open' },
    ]);
    outputs(simulation, 300, { v1: 0.6, v2: 0.6 });
    expect(simulation.incidents()).toMatchObject([{ status: 'recovered' }]);
  });

  it.each([
    [0.7, 'page'],
    [0.5, 'warn'],
  ])('from a scorer that agrees with %f of the votes is a %s', (agreement, severity) => {
    const simulation = new Simulation({ builtIn: 1 });
    const text = (quality) => side({ values: Float64Array.of(0), quality });
    for (let i = 0; i < 500; i++) {
      const choice = simulation.random() < agreement ? 'a' : 'b';
      simulation.cast(simulation.blankVote({ a: text(0.6), b: text(0.4), choice }));
    }
    expect(fallen(simulation).incidents()).toMatchObject([{ severity }]);
  });

  it('is not raised by a rise or a slight fall', () => {
    const simulation = new Simulation();
    outputs(simulation, 5000, { rising: 0.5, slipping: 0.6 });
    outputs(simulation, 5000, { rising: 0.7, slipping: 0.59 });
    expect(simulation.incidents()).toEqual([]);
  });

  it('names a weaker system that takes over the traffic', () => {
    const simulation = new Simulation();
    outputs(simulation, 1000, { old: 0.6 });
    outputs(simulation, 200, { weak: 0.4 });
    expect(simulation.incidents()).toMatchObject([
      { system: 'weak', message: expect.stringContaining('took over from old') },
    ]);
  });

  it('follows the chance of beating the baseline', () => {
    const simulation = new Simulation();
    for (let i = 0; i < 1200; i++) {
      const probabilityA = (i < 1000 ? 0.5 : 0.2) + 0.3 * simulation.random();
      simulation.output(
        { quality: 0.5 },
        { b: side({ system: 'baseline:lead', quality: 0.4 }), probabilityA },
      );
    }
    expect(simulation.incidents()).toMatchObject([{ system: 'v1', metrics: ['beats_baseline'] }]);
    expect(new Set(simulation.monitor.monitors().map(({ system }) => system))).toEqual(new Set(['v1']));
  });
});
