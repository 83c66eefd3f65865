// A monitor's observations are independent numbers from 0 to 1. A tally holds their sums.

import type { Estimate } from '../../schemas/summary/alerts.ts';
import { shareInterval } from '../statistics/interval.ts';

export type Tally = Float64Array;

export const COUNT = 0;
export const SUM = 1;
export const SQUARES = 2;
export const REQUESTS = 3;
/** Bins of how far apart a metric puts the two texts: a weight for each, then a weighted sum for each. */
export const BINS = 5;
export const BIN_WEIGHTS = 4;
export const BIN_SUMS = BIN_WEIGHTS + BINS;
export const FIELDS = BIN_SUMS + BINS;

export const CHANCE = 0.5;

/** Pseudo-observations of the greatest variance, so that a short run of equal values is not taken as certain. */
const PRIOR_COUNT = 2;

export function addObservation(sums: Float64Array, offset: number, value: number, requests: number): void {
  sums[offset + COUNT]++;
  sums[offset + SUM] += value;
  sums[offset + SQUARES] += value * value;
  sums[offset + REQUESTS] += requests;
}

export function addTally(into: Float64Array, at: number, from: Float64Array, offset: number): void {
  for (let field = 0; field < FIELDS; field++) into[at + field] += from[offset + field];
}

export function meanOf(tally: Tally): number {
  return tally[SUM] / tally[COUNT];
}

export function varianceOf(tally: Tally): number {
  const scatter = Math.max(0, tally[SQUARES] - tally[SUM] * meanOf(tally));
  return (scatter + PRIOR_COUNT / 4) / (tally[COUNT] + PRIOR_COUNT);
}

export function errorOf(tally: Tally): number {
  return Math.sqrt(varianceOf(tally) / tally[COUNT]);
}

export function estimateOf(tally: Tally): Estimate {
  const requests = tally[REQUESTS];
  const share = { value: meanOf(tally), variance: errorOf(tally) ** 2, requests: tally[COUNT] };
  return { ...shareInterval({ ...share, trials: Number.POSITIVE_INFINITY }), requests };
}

/** Kullback and Leibler's divergence of a coin with bias p from one with bias q. */
function divergence(p: number, q: number): number {
  return (p > 0 ? p * Math.log(p / q) : 0) + (p < 1 ? (1 - p) * Math.log((1 - p) / (1 - q)) : 0);
}

/**
 * The log-likelihood ratio of "two means" to "one mean". It is the coin's, divided by how much the
 * observations vary as a share of what a coin would (Wedderburn's quasi-likelihood), since the mean of a
 * request's votes varies less than one vote. The window is never assumed to vary less than the baseline.
 */
export function evidenceOfChange(before: Tally, after: Tally): number {
  const [m, n] = [before[COUNT], after[COUNT]];
  const pooled = (before[SUM] + after[SUM]) / (m + n);
  if (!(m > 0 && n > 0 && pooled > 0 && pooled < 1)) return 0;
  const ratio = m * divergence(meanOf(before), pooled) + n * divergence(meanOf(after), pooled);
  const steady = varianceOf(before);
  const variance = (n * steady + m * Math.max(steady, varianceOf(after))) / (m + n);
  return ratio / Math.min(1, variance / (pooled * (1 - pooled)));
}
