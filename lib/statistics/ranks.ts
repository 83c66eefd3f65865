import { clamp } from './aggregates.ts';

/** For each value, how many are smaller. No value may be NaN. */
export function countSmaller(values: ArrayLike<number>): Uint32Array {
  // The native sort of a typed array and a search each are several times faster than sorting indices.
  const sorted = new Float64Array(values).sort();
  const smaller = new Uint32Array(sorted.length);
  for (let i = 0; i < sorted.length; i++) {
    const value = values[i];
    let low = 0;
    for (let span = sorted.length; span > 1; span -= span >>> 1) {
      const half = span >>> 1;
      low += half * Number(sorted[low + half - 1] < value);
    }
    smaller[i] = low;
  }
  return smaller;
}

/** Ranks from 1; equal values share the mean of their ranks. No value may be NaN. */
export function ranks(values: ArrayLike<number>): Float64Array {
  const smaller = countSmaller(values);
  const equal = new Uint32Array(smaller.length);
  for (const place of smaller) equal[place]++;
  return new Float64Array(smaller).map((place) => place + (equal[place] + 1) / 2);
}

/** NaN when either side is constant. */
export function pearson(x: ArrayLike<number>, y: ArrayLike<number>): number {
  let [meanX, meanY, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    const stepX = x[i] - meanX;
    const stepY = y[i] - meanY;
    meanX += stepX / (i + 1);
    meanY += stepY / (i + 1);
    xx += stepX * (x[i] - meanX);
    yy += stepY * (y[i] - meanY);
    xy += stepX * (y[i] - meanY);
  }
  return clamp(xy / Math.sqrt(xx * yy), -1, 1);
}

/** NaN when either side is constant. */
export function spearman(x: ArrayLike<number>, y: ArrayLike<number>): number {
  return pearson(ranks(x), ranks(y));
}
