import type { Estimate } from '../../schemas/summary/findings.ts';
import { Cholesky, zeroMatrix } from './cholesky.ts';
import { shareInterval } from './interval.ts';
import { sigmoid } from './logistic.ts';

export interface Match {
  /** Two different players. */
  a: string;
  b: string;
  /** The share that `a` won, from 0 to 1. */
  outcome: number;
  weight: number;
  /** An advantage of `a` to control for, such as its length. 0 for none. */
  covariate: number;
}

/** Outcomes are drawn this far towards a tie, so that a player who always wins has a finite strength. */
const SMOOTHING = 1e-5;
/** Keeps the fit solvable when the covariate is absent, or cannot be told apart from the players. */
const COVARIATE_RIDGE = 1e-2;
const STRENGTH_RIDGE = 1e-9;
const MAX_STEPS = 50;
/** In log-odds. Far from the optimum the likelihood is nearly flat, and a full Newton step overshoots. */
const LONGEST_STEP = 3;

export const playersOf = ({ a, b }: Match): string[] => [a, b];

export interface BradleyTerry {
  /** In log-odds against the first player. NaN for a stranger. */
  strength(player: string): number;
  /** Each player's chance of beating the first at a covariate of 0, with a sandwich variance over the groups. */
  winRates(): Estimate[];
}

/**
 * P(a wins) = sigmoid(strength of a − strength of b + slope × covariate), fitted by Newton's method.
 * The first player has strength 0, and every other must be linked to it by some chain of matches. `groups`
 * holds the matches in their independent groups, such as requests.
 */
export function fitBradleyTerry(
  players: readonly string[],
  groups: readonly (readonly Match[])[],
): BradleyTerry {
  const size = players.length;
  const places = new Map(players.map((player, place) => [player, place]));
  const numbered = groups.map((matches) =>
    matches.map(({ a, b, outcome, weight, covariate }) => {
      const smoothed = outcome + SMOOTHING * (1 - 2 * outcome);
      return { a: places.get(a) as number, b: places.get(b) as number, smoothed, weight, covariate };
    }),
  );
  /** The slope takes the place of the first player, which needs no parameter. */
  const parameters = new Float64Array(size);
  const strengthAt = (place: number): number => (place === 0 ? 0 : parameters[place]);
  const chanceOf = (a: number, b: number, covariate: number): number =>
    sigmoid(strengthAt(a) - strengthAt(b) + parameters[0] * covariate);

  const all = numbered.flat();
  let curvature: Cholesky;
  for (let steps = 1; ; steps++) {
    const ridge = (i: number): number => (i === 0 ? COVARIATE_RIDGE : STRENGTH_RIDGE);
    const gradient = parameters.map((parameter, i) => -ridge(i) * parameter);
    const hessian = zeroMatrix(size);
    for (const [i, row] of hessian.entries()) row[i] = ridge(i);
    for (const { a, b, smoothed, weight, covariate } of all) {
      const chance = chanceOf(a, b, covariate);
      const residual = weight * (smoothed - chance);
      const information = weight * chance * (1 - chance);
      const columns = [0, a, b];
      const design = [covariate, a === 0 ? 0 : 1, b === 0 ? 0 : -1];
      for (let i = 0; i < 3; i++) {
        gradient[columns[i]] += residual * design[i];
        for (let j = 0; j < 3; j++) hessian[columns[i]][columns[j]] += information * design[i] * design[j];
      }
    }
    curvature = new Cholesky(hessian);
    const step = curvature.solve(gradient);
    const longest = step.reduce((most, part) => Math.max(most, Math.abs(part)), 0);
    const scale = Math.min(1, LONGEST_STEP / longest);
    for (let i = 0; i < size; i++) parameters[i] += scale * step[i];
    if (longest < 1e-4 || steps === MAX_STEPS) break;
  }

  function winRates(): Estimate[] {
    const inverse = curvature.inverse();
    const squares = new Float64Array(size);
    const influence = new Float64Array(size);
    const played = new Uint32Array(size);
    for (const matches of numbered) {
      influence.fill(0);
      for (const { a, b, smoothed, weight, covariate } of matches) {
        const residual = weight * (smoothed - chanceOf(a, b, covariate));
        const [forA, forB] = [a === 0 ? 0 : residual, b === 0 ? 0 : residual];
        for (let i = 1; i < size; i++) {
          influence[i] += forA * inverse[a][i] - forB * inverse[b][i] + residual * covariate * inverse[0][i];
        }
      }
      for (const place of new Set(matches.flatMap(({ a, b }) => [a, b]))) played[place]++;
      for (let i = 1; i < size; i++) squares[i] += influence[i] ** 2;
    }
    return Array.from(squares, (sum, i): Estimate => {
      if (i === 0) return { value: 0.5, low: 0.5, high: 0.5 };
      const value = sigmoid(parameters[i]);
      const slope = Math.max(value * (1 - value), Number.EPSILON);
      const count = Math.min(played[i], played[0]);
      const variance = (slope ** 2 * sum * count) / Math.max(count - 1, 1);
      return shareInterval({ value, variance, requests: count, trials: 1 / (slope * inverse[i][i]) });
    });
  }

  return {
    strength: (player) => (places.has(player) ? strengthAt(places.get(player) as number) : Number.NaN),
    winRates,
  };
}
