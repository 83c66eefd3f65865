import type { StreamPosition } from './stream-position.ts';
import { addTally, FIELDS } from './tally.ts';

/** A run of consecutive observations. */
export interface Bucket {
  history: string;
  from: number;
  count: number;
  start: StreamPosition;
  /** The latest time among the observations' own. */
  latest: number;
  /** A tally for each monitor, end to end. */
  sums: Float64Array;
  /** For each monitor, the ids of the case that went most strongly against it, and how strongly. */
  examples: (readonly string[] | null)[];
  strengths: number[];
}

export function newBucket(history: string, from: number, start: StreamPosition, columns: number): Bucket {
  const sums = new Float64Array(columns * FIELDS);
  const [examples, strengths] = [new Array(columns).fill(null), new Array(columns).fill(0)];
  return { history, from, count: 0, start, latest: 0, sums, examples, strengths };
}

export function keepStronger(
  bucket: Bucket,
  column: number,
  strength: number,
  ids: readonly string[] | null,
): void {
  if (!(strength > bucket.strengths[column])) return;
  bucket.strengths[column] = strength;
  bucket.examples[column] = ids;
}

export function mergeInto(older: Bucket, newer: Bucket): void {
  older.count += newer.count;
  older.latest = Math.max(older.latest, newer.latest);
  for (let i = 0; i < older.sums.length; i++) older.sums[i] += newer.sums[i];
  for (let column = 0; column < newer.examples.length; column++) {
    keepStronger(older, column, newer.strengths[column], newer.examples[column]);
  }
}

export function clearColumn(bucket: Bucket, column: number): void {
  bucket.sums.fill(0, column * FIELDS, (column + 1) * FIELDS);
  bucket.examples[column] = null;
  bucket.strengths[column] = 0;
}

/** `sources` gives, for each new column, the old one that it continues, or −1. */
export function rearrange(bucket: Bucket, sources: readonly number[]): void {
  const sums = new Float64Array(sources.length * FIELDS);
  sources.forEach((source, column) => {
    if (source >= 0) addTally(sums, column * FIELDS, bucket.sums, source * FIELDS);
  });
  bucket.sums = sums;
  bucket.examples = sources.map((source) => bucket.examples[source] ?? null);
  bucket.strengths = sources.map((source) => bucket.strengths[source] ?? 0);
}
