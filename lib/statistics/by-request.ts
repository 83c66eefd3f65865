import type { Estimate } from '../../schemas/summary/findings.ts';
import { groupBy } from './aggregates.ts';
import { shareInterval } from './interval.ts';

export function byRequest<Item extends { request: string }>(items: Iterable<Item>): Item[][] {
  return [...groupBy(items, ({ request }) => request).values()];
}

/** A mean of values between 0 and 1 in which each request weighs the same, however many values it has. */
export class RequestMean {
  requests = 0;
  count = 0;
  value = 0;
  #squares = 0;

  /** Takes one request's mean, and the number of values behind it. */
  add(mean: number, count: number): void {
    const step = mean - this.value;
    this.count += count;
    this.value += step / ++this.requests;
    this.#squares += step * (mean - this.value);
  }

  estimate(): Estimate {
    const { value, requests, count } = this;
    const variance = this.#squares / (requests * Math.max(requests - 1, 1));
    return shareInterval({ value, variance, requests, trials: count });
  }
}

/** Several means in one pass. `measure` writes an item's `width` values, with NaN where it has none. */
export function meansByRequest<Item>(
  requests: readonly (readonly Item[])[],
  width: number,
  measure: (item: Item, into: Float64Array) => void,
): RequestMean[] {
  const means = Array.from({ length: width }, () => new RequestMean());
  const values = new Float64Array(width);
  const sums = new Float64Array(width);
  const counts = new Uint32Array(width);
  for (const items of requests) {
    for (const item of items) {
      measure(item, values);
      for (let m = 0; m < width; m++) {
        if (Number.isNaN(values[m])) continue;
        sums[m] += values[m];
        counts[m]++;
      }
    }
    for (let m = 0; m < width; m++) {
      if (counts[m] > 0) means[m].add(sums[m] / counts[m], counts[m]);
      sums[m] = 0;
      counts[m] = 0;
    }
  }
  return means;
}
