// A metric agrees less on texts that it finds close. Bins of its spread, frozen with the baseline, tell a
// metric that got worse from pairs that got harder.
import type { Cause } from '../../schemas/summary/alerts.ts';
import { BIN_SUMS, BIN_WEIGHTS, BINS, CHANCE, errorOf, estimateOf, meanOf, type Tally } from './tally.ts';

/** The first spreads, whose quartiles become the cut points. */
const SAMPLE = 100;
/** Pseudo-votes at the overall agreement, which smooth a bin that the baseline hardly saw. */
const PRIOR = 10;

export interface Bins {
  sample: number[];
  cuts: number[];
}

/** Bin 0 holds the metric's ties, and the rest the quarters of its spread. −1 until the cut points are set. */
export function binOf(bins: Bins, spread: number): number {
  const { cuts } = bins;
  if (cuts.length > 0) {
    return +(spread > 0) + +(spread > cuts[0]) + +(spread > cuts[1]) + +(spread > cuts[2]);
  }
  if (spread > 0 && bins.sample.push(spread) === SAMPLE) {
    const sorted = bins.sample.splice(0).sort((a, b) => a - b);
    bins.cuts = [1, 2, 3].map((quarter) => sorted[(quarter * SAMPLE) / 4 - 1]);
  }
  return -1;
}

function mixOf(tally: Tally): number[] {
  const weights = [...tally.subarray(BIN_WEIGHTS, BIN_WEIGHTS + BINS)];
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The agreement to expect from the later mix of bins, had the metric stayed as good within each. */
export function expectedFromMix(before: Tally, after: Tally): number {
  const [was, is] = [mixOf(before), mixOf(after)];
  const overall = meanOf(before);
  let expected = overall;
  for (let bin = 0; bin < BINS; bin++) {
    const agreement = (before[BIN_SUMS + bin] + PRIOR * overall) / (before[BIN_WEIGHTS + bin] + PRIOR);
    expected += (is[bin] - was[bin]) * agreement;
  }
  return Number.isNaN(expected) ? overall : expected;
}

export function causeOf(before: Tally, after: Tally): Cause {
  const [was, is, expected] = [meanOf(before), estimateOf(after), expectedFromMix(before, after)];
  // Close pairs can pull a metric to chance, but not past it, and they do not make it tie on every pair.
  const pastChance = was > CHANCE ? is.high < CHANCE : is.low > CHANCE;
  const explained = (was - expected) / (was - is.value);
  if (pastChance || mixOf(after)[0] > 0.95 || explained < 0.25) return 'metric';
  const restIsNoise = Math.abs(expected - is.value) < 3 * Math.hypot(errorOf(before), errorOf(after));
  // Pairs also get closer within each bin, so a metric that still beats chance is not blamed for the last part.
  const stillInforms = is.low > CHANCE || is.high < CHANCE;
  return explained >= (restIsNoise ? 0.4 : stillInforms ? 0.6 : 1) ? 'harder-pairs' : 'both';
}
