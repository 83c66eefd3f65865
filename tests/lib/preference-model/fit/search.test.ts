import { describe, expect, it } from 'vitest';
import { MetricSpace } from '../../../../lib/metrics/metric-space.ts';
import { calibrationSlope, crossFit } from '../../../../lib/preference-model/fit/cross-fit.ts';
import { searchHyperparameters } from '../../../../lib/preference-model/fit/search.ts';
import { isSearchDue, recordSearch } from '../../../../lib/preference-model/fit/search-schedule.ts';
import { suggest } from '../../../../lib/preference-model/fit/tpe.ts';
import { trainingSet } from '../../../../lib/preference-model/fit/training-set.ts';
import { DEFAULT_HYPERPARAMETERS, TreeTrainer } from '../../../../lib/preference-model/fit/trees.ts';
import { seededRandom } from '../../../../lib/statistics/random.ts';
import { CONFIG, METRICS, metricOf, mixedTaste, refit, simulatedVotes } from '../simulated-votes.ts';

const setOf = (votes) =>
  trainingSet(votes, { space: new MetricSpace(METRICS, [], []), only: null, prior: null, workers: 1 });

function search(taste, budget) {
  const set = setOf(simulatedVotes(1500, taste));
  using trainer = new TreeTrainer(set);
  return searchHyperparameters(set, trainer, crossFit(set, trainer), budget);
}

describe('TPE', () => {
  it('gets nearer to a minimum than random search does', () => {
    const bestOf = (seed, learns) => {
      const random = seededRandom(seed);
      const trials = [];
      while (trials.length < 40) {
        const point = suggest(learns ? trials : [], 6, random);
        trials.push({ point, loss: point.reduce((sum, x) => sum + (x - 0.3) ** 2, 0) });
      }
      return Math.min(...trials.map(({ loss }) => loss));
    };
    const total = (learns) => [1, 2, 3, 4, 5, 6, 7, 8].reduce((sum, seed) => sum + bestOf(seed, learns), 0);
    expect(total(true)).toBeLessThan(total(false) / 2);
  });
});

describe('the search', () => {
  it('finds better hyperparameters where the defaults underfit, and prunes on the way', () => {
    const { hyperparameters, trials, pruned } = search(mixedTaste, { trials: 16, seconds: 100 });
    expect(hyperparameters).not.toBe(DEFAULT_HYPERPARAMETERS);
    expect(trials).toBe(16);
    expect(pruned).toBeGreaterThan(2);
  });

  it('keeps the default when there is nothing to find', () => {
    expect(search(() => 0, { trials: 10, seconds: 100 }).hyperparameters).toBe(DEFAULT_HYPERPARAMETERS);
  });

  it('stops at its budget, at the same trial every time', () => {
    const result = search(mixedTaste, { trials: 100, seconds: 0.1 });
    expect(result.trials).toBeLessThan(15);
    expect(search(mixedTaste, { trials: 100, seconds: 0.1 })).toEqual(result);
  });

  it('does not start on a budget too small for one trial', () => {
    expect(search(mixedTaste, { trials: 100, seconds: 0.001 }).trials).toBe(0);
  });

  it('is due again only once half of the window is new', () => {
    const votes = Array.from({ length: 4000 }, (_, i) => ({ id: `v${i}` }));
    const state = recordSearch(DEFAULT_HYPERPARAMETERS, votes.slice(0, 2000));
    const windows = [
      [0, 2000],
      [0, 3500],
      [500, 2500],
      [0, 4000],
      [1200, 3200],
    ];
    const due = windows.map(([from, to]) => isSearchDue(state, votes.slice(from, to)));
    expect(due).toEqual([false, false, false, true, true]);
  });

  it('runs only in a thorough refit, and later refits reuse its result', async () => {
    const votes = simulatedVotes(1500, mixedTaste);
    const config = { ...CONFIG, search: { trials: 10, seconds: 100 } };
    const [light, searched] = [
      await refit(votes, { config, thorough: false }),
      await refit(votes, { config }),
    ];
    expect(light.state.search).toBeNull();
    expect(searched.model.whole).not.toEqual(light.model.whole);
    const state = JSON.parse(JSON.stringify(searched.state));
    expect((await refit(votes, { config, state, thorough: false })).model).toEqual(searched.model);
  });
});

describe('calibration', () => {
  it.each([0.6, 1, 1.5])('finds a true slope of %f', (slope) => {
    const votes = simulatedVotes(8000, (spread) => slope * spread('other'));
    const margins = Float64Array.from(votes, ({ a, b }) => metricOf(a, 'other') - metricOf(b, 'other'));
    expect(calibrationSlope(setOf(votes), margins)).toBeCloseTo(slope, 1);
  });
});
