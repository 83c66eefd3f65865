// The tree-structured Parzen estimator (Bergstra, Bardenet, Bengio and Kégl, 2011), on the unit cube.

import { clamp } from '../../statistics/aggregates.ts';
import { normal, type Random } from '../../statistics/random.ts';

export interface Trial {
  point: number[];
  /** Lower is better. */
  loss: number;
}

const RANDOM_TRIALS = 5;
const GOOD_SHARE = 0.25;
const CANDIDATES = 24;

/** Kernels narrow as points gather, as in Scott's rule. */
function bandwidth(points: number[][]): number {
  return 0.2 * points.length ** -0.2;
}

/** A mixture of one Gaussian per point and, so that no place is ruled out, the uniform. */
function density(at: number[], points: number[][]): number {
  const width = bandwidth(points);
  const kernel = (centre: number[]): number =>
    at.reduce(
      (product, x, axis) =>
        (product * Math.exp(-(((x - centre[axis]) / width) ** 2) / 2)) / (width * Math.sqrt(2 * Math.PI)),
      1,
    );
  return points.reduce((sum, centre) => sum + kernel(centre), 1) / (points.length + 1);
}

/** Of some draws near the best trials, the one most likely among those and least among the rest. */
export function suggest(trials: readonly Trial[], axes: number, random: Random): number[] {
  if (trials.length < RANDOM_TRIALS) return Array.from({ length: axes }, random);
  const ranked = trials.toSorted((x, y) => x.loss - y.loss).map(({ point }) => point);
  const good = ranked.slice(0, Math.ceil(GOOD_SHARE * ranked.length));
  const rest = ranked.slice(good.length);
  const candidates = Array.from({ length: CANDIDATES }, () => {
    const centre = good[Math.floor(random() * good.length)];
    const point = centre.map((x) => clamp(x + bandwidth(good) * normal(random), 0, 1));
    return { point, ratio: density(point, good) / density(point, rest) };
  });
  return candidates.reduce((best, next) => (next.ratio > best.ratio ? next : best)).point;
}
