import type { Estimate } from '../../schemas/summary/findings.ts';
import { Cholesky, zeroMatrix } from './cholesky.ts';
import { shareInterval } from './interval.ts';
import { sigmoid } from './logistic.ts';

export interface IndexedMatch {
  /** Two different players, numbered from 0. */
  a: number;
  b: number;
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

/**
 * P(a wins) = sigmoid(strength of a − strength of b + slope × covariate), fitted by Newton's method.
 * Player 0 has strength 0, and every other must be linked to it by some chain of matches.
 */
export class BradleyTerry {
  /** The slope takes the place of player 0, which needs no parameter. */
  readonly #parameters: Float64Array;
  readonly #curvature: Cholesky;

  constructor(players: number, matches: readonly IndexedMatch[]) {
    this.#parameters = new Float64Array(players);
    for (let steps = 1; ; steps++) {
      const { gradient, hessian } = this.#derivatives(matches);
      this.#curvature = new Cholesky(hessian);
      const step = this.#curvature.solve(gradient);
      const longest = step.reduce((most, part) => Math.max(most, Math.abs(part)), 0);
      const scale = Math.min(1, LONGEST_STEP / longest);
      for (let i = 0; i < players; i++) this.#parameters[i] += scale * step[i];
      if (longest < 1e-4 || steps === MAX_STEPS) break;
    }
  }

  strength(player: number): number {
    return player === 0 ? 0 : this.#parameters[player];
  }

  /**
   * Each player's chance of beating player 0 at a covariate of 0. The variance is the sandwich estimate
   * over `requests`, which are the fitted matches in their independent groups.
   */
  winRates(requests: readonly (readonly IndexedMatch[])[]): Estimate[] {
    const players = this.#parameters.length;
    const inverse = this.#curvature.inverse();
    const squares = new Float64Array(players);
    const influence = new Float64Array(players);
    const played = new Uint32Array(players);
    const lastPlayed = new Int32Array(players).fill(-1);
    for (const [r, matches] of requests.entries()) {
      influence.fill(0);
      for (const match of matches) {
        const { a, b, covariate, weight } = match;
        const residual = weight * (smoothed(match) - this.#chance(match));
        const [ofA, ofB, ofSlope] = [inverse[a], inverse[b], inverse[0]];
        const [forA, forB] = [a === 0 ? 0 : residual, b === 0 ? 0 : residual];
        for (let i = 1; i < players; i++) {
          influence[i] += forA * ofA[i] - forB * ofB[i] + residual * covariate * ofSlope[i];
        }
        for (const player of [a, b]) {
          if (lastPlayed[player] !== r) played[player]++;
          lastPlayed[player] = r;
        }
      }
      for (let i = 1; i < players; i++) squares[i] += influence[i] ** 2;
    }
    return Array.from(squares, (sum, i): Estimate => {
      if (i === 0) return { value: 0.5, low: 0.5, high: 0.5 };
      const value = sigmoid(this.strength(i));
      const slope = Math.max(value * (1 - value), Number.EPSILON);
      const count = Math.min(played[i], played[0]);
      const variance = (slope ** 2 * sum * count) / Math.max(count - 1, 1);
      return shareInterval({ value, variance, requests: count, trials: 1 / (slope * inverse[i][i]) });
    });
  }

  #chance({ a, b, covariate }: IndexedMatch): number {
    return sigmoid(this.strength(a) - this.strength(b) + this.#parameters[0] * covariate);
  }

  #derivatives(matches: readonly IndexedMatch[]): { gradient: Float64Array; hessian: Float64Array[] } {
    const ridge = (i: number): number => (i === 0 ? COVARIATE_RIDGE : STRENGTH_RIDGE);
    const gradient = this.#parameters.map((parameter, i) => -ridge(i) * parameter);
    const hessian = zeroMatrix(gradient.length);
    for (const [i, row] of hessian.entries()) row[i] = ridge(i);
    const columns = new Uint32Array(3);
    const design = new Float64Array(3);
    for (const match of matches) {
      const chance = this.#chance(match);
      const residual = match.weight * (smoothed(match) - chance);
      const information = match.weight * chance * (1 - chance);
      columns[1] = match.a;
      columns[2] = match.b;
      design[0] = match.covariate;
      design[1] = match.a === 0 ? 0 : 1;
      design[2] = match.b === 0 ? 0 : -1;
      for (let i = 0; i < 3; i++) {
        gradient[columns[i]] += residual * design[i];
        const row = hessian[columns[i]];
        for (let j = 0; j < 3; j++) row[columns[j]] += information * design[i] * design[j];
      }
    }
    return { gradient, hessian };
  }
}

function smoothed({ outcome }: IndexedMatch): number {
  return outcome + SMOOTHING * (1 - 2 * outcome);
}
