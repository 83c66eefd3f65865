import type { Pair } from '../../schemas/evidence.ts';
import { parseScoreName } from '../../schemas/names.ts';
import type { MetricId, Side } from '../../schemas/rows.ts';

/** The family of the user's own scores. */
export const USER_FAMILY = 'user';

/** Follows the name of a built-in metric once a user's score has that name. */
export const YIELDED = ':built-in';

/** The name that a built-in metric is published under, beside these scores. */
export function publishedName(name: string, scores: readonly string[]): string {
  return scores.includes(name) ? name + YIELDED : name;
}

/** `judge@2` is a version of `judge`, so what the config says of `judge` holds for it. */
export function isLowerBetter(score: string, lowerIsBetter: readonly string[]): boolean {
  return lowerIsBetter.includes(score) || lowerIsBetter.includes(parseScoreName(score).base);
}

/**
 * The pipeline's metrics followed by the user's scores, as one vector. The scorer, the findings and the
 * monitors all read texts through it, so they agree on signs and on which values are withheld.
 */
export class MetricSpace {
  readonly metrics: readonly MetricId[];
  readonly names: readonly string[];
  readonly #builtIn: number;
  readonly #signs: readonly number[];
  readonly #usingReference: readonly number[];
  readonly #other: Float64Array;

  constructor(builtIn: readonly MetricId[], scores: readonly string[], lowerIsBetter: readonly string[]) {
    this.#builtIn = builtIn.length;
    this.#signs = scores.map((name) => (isLowerBetter(name, lowerIsBetter) ? -1 : 1));
    const own = scores.map((name, i): MetricId => {
      const version = this.#signs[i] < 0 ? 'lower-is-better' : 'higher-is-better';
      return { name, version, family: USER_FAMILY, usesReference: false };
    });
    this.metrics = [
      ...builtIn.map((metric) => ({ ...metric, name: publishedName(metric.name, scores) })),
      ...own,
    ];
    this.names = this.metrics.map(({ name }) => name);
    this.#usingReference = builtIn.flatMap(({ usesReference }, m) => (usesReference ? [m] : []));
    this.#other = new Float64Array(this.metrics.length);
  }

  /**
   * One text's values, with lower-is-better scores negated. A text that is the reference has no
   * reference metrics: it would match itself, and give away which side people wrote.
   */
  values(side: Side, into: Float64Array = new Float64Array(this.names.length)): Float64Array {
    // The store keeps single precision; rounding here makes stored and fresh texts compare alike.
    for (let m = 0; m < this.#builtIn; m++) into[m] = Math.fround(side.values[m]);
    for (let m = this.#builtIn; m < this.names.length; m++) {
      into[m] = this.#signs[m - this.#builtIn] * (side.scores.get(this.names[m]) ?? Number.NaN);
    }
    if (side.isReference) for (const m of this.#usingReference) into[m] = Number.NaN;
    return into;
  }

  /**
   * Writes each metric's spread, a − b, and if asked its level, (a + b) / 2. Both are NaN where either side
   * is.
   */
  spread({ a, b }: Pair, spread: Float64Array, level?: Float64Array): Float64Array {
    this.values(a, spread);
    const other = this.values(b, this.#other);
    for (let m = 0; m < other.length; m++) {
      if (level) level[m] = (spread[m] + other[m]) / 2;
      spread[m] -= other[m];
    }
    return spread;
  }
}
