import type { Moment } from './moment.ts';
import { addTally, FIELDS } from './tally.ts';

/** A run of consecutive observations. */
export interface Bucket {
  track: string;
  from: number;
  count: number;
  start: Moment;
  /** The latest time among the observations' own. */
  latest: number;
  /** A tally for each monitor, end to end. */
  sums: Float64Array;
  /** For each monitor, the ids of the case that went most strongly against it, and how strongly. */
  telling: (readonly string[] | null)[];
  strengths: number[];
}

export function newBucket(track: string, from: number, start: Moment, columns: number): Bucket {
  const sums = new Float64Array(columns * FIELDS);
  const [telling, strengths] = [new Array(columns).fill(null), new Array(columns).fill(0)];
  return { track, from, count: 0, start, latest: 0, sums, telling, strengths };
}

export function keepStronger(
  bucket: Bucket,
  column: number,
  strength: number,
  ids: readonly string[] | null,
): void {
  if (!(strength > bucket.strengths[column])) return;
  bucket.strengths[column] = strength;
  bucket.telling[column] = ids;
}

export function absorb(older: Bucket, newer: Bucket): void {
  older.count += newer.count;
  older.latest = Math.max(older.latest, newer.latest);
  for (let i = 0; i < older.sums.length; i++) older.sums[i] += newer.sums[i];
  for (let column = 0; column < newer.telling.length; column++) {
    keepStronger(older, column, newer.strengths[column], newer.telling[column]);
  }
}

export function clearColumn(bucket: Bucket, column: number): void {
  bucket.sums.fill(0, column * FIELDS, (column + 1) * FIELDS);
  bucket.telling[column] = null;
  bucket.strengths[column] = 0;
}

/** `sources` gives, for each new column, the old one that it continues, or −1. */
export function rearrange(bucket: Bucket, sources: readonly number[]): void {
  const sums = new Float64Array(sources.length * FIELDS);
  sources.forEach((source, column) => {
    if (source >= 0) addTally(sums, column * FIELDS, bucket.sums, source * FIELDS);
  });
  bucket.sums = sums;
  bucket.telling = sources.map((source) => bucket.telling[source] ?? null);
  bucket.strengths = sources.map((source) => bucket.strengths[source] ?? 0);
}
