export function sumBy<Item>(items: ArrayLike<Item>, value: (item: Item, index: number) => number): number {
  let total = 0;
  for (let i = 0; i < items.length; i++) total += value(items[i], i);
  return total;
}

export function sum(values: ArrayLike<number>): number {
  return sumBy(values, Number);
}

/** NaN for no values, as are `min` and `max`. */
export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

export function min(values: readonly number[]): number {
  return values.length === 0 ? Number.NaN : values.reduce((a, b) => Math.min(a, b));
}

export function max(values: readonly number[]): number {
  return values.length === 0 ? Number.NaN : values.reduce((a, b) => Math.max(a, b));
}

/** Of an even number of values, the higher of the middle two. */
export function median(values: ArrayLike<number>): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
