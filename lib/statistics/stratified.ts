import type { Estimate } from '../../schemas/summary/findings.ts';
import { sumBy } from './aggregates.ts';
import { RequestMean } from './by-request.ts';
import { Z_95 } from './interval.ts';

/** Means of values between 0 and 1 in several strata. Within a stratum each request weighs the same. */
export class StratifiedMean {
  readonly strata: RequestMean[];
  requests = 0;
  readonly #sums: number[];
  readonly #counts: number[];
  /** For each request that is in several strata, its mean in each, or NaN. */
  readonly #shared: number[][] = [];

  constructor(strata: number) {
    this.strata = Array.from({ length: strata }, () => new RequestMean());
    this.#sums = this.strata.map(() => 0);
    this.#counts = this.strata.map(() => 0);
  }

  /** Takes a value of the present request. */
  add(stratum: number, value: number): void {
    this.#sums[stratum] += value;
    this.#counts[stratum]++;
  }

  endRequest(): void {
    const [sums, counts] = [this.#sums, this.#counts];
    const present = counts.reduce((found, count) => found + Number(count > 0), 0);
    if (present > 0) this.requests++;
    if (present > 1) this.#shared.push(sums.map((sum, s) => sum / counts[s]));
    for (let s = 0; s < counts.length; s++) {
      if (counts[s] > 0) this.strata[s].add(sums[s] / counts[s], counts[s]);
      sums[s] = 0;
      counts[s] = 0;
    }
  }

  /** The weighted mean of the strata. Their Wilson intervals are combined by the method of variance recovery (MOVER). */
  estimate(weights: number[]): Estimate {
    const parts = this.strata.map((stratum) => (stratum.requests > 0 ? stratum.estimate() : null));
    const value = sumBy(this.strata, (stratum, s) => weights[s] * stratum.value);
    // A request with values in several strata makes their errors correlated.
    const covariance = sumBy(this.#shared, (means) => {
      const errors = this.strata.map(
        ({ value, requests }, s) => (weights[s] * (means[s] - value)) / requests || 0,
      );
      return sumBy(errors, Number) ** 2 - sumBy(errors, (error) => error ** 2);
    });
    const margin = (end: 'low' | 'high'): number => {
      const squares = sumBy(parts, (part, s) => (part ? (weights[s] * (part[end] - part.value)) ** 2 : 0));
      return Math.sqrt(Math.max(0, squares + Z_95 ** 2 * covariance));
    };
    return { value, low: Math.max(0, value - margin('low')), high: Math.min(1, value + margin('high')) };
  }
}
