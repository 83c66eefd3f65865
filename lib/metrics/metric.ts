import type { Subject } from './subject.ts';

export const NEEDS = [
  'source',
  'references',
  'title',
  'query',
  'controls.keywords',
  'controls.entities',
  'controls.words',
  'English or Spanish',
] as const;

export type Need = (typeof NEEDS)[number];

export type Range = readonly [low: number, high: number];

export const SHARE: Range = [0, 1];
export const AMOUNT: Range = [0, Number.POSITIVE_INFINITY];
export const COSINE: Range = [-1, 1];

/** A metric's one declaration. Its Arrow column, its row in the docs and the tests of its laws come from it. */
export interface Metric {
  name: string;
  family: string;
  /** Without one of these it is missing, and `measure` is not called. */
  needs: readonly Need[];
  /** It reads `subject.meaning`, so only the `standard` profile has it. */
  usesEncoder?: true;
  range: Range;
  description: string;
  /** Raise it when the definition changes, so that old and new values are never mixed. Default 1. */
  revision?: number;
  /** NaN where the text gives it nothing to measure. */
  measure(subject: Subject): number;
}

/** Declares the metrics of one family. */
export function family(name: string, metrics: readonly Omit<Metric, 'family'>[]): Metric[] {
  return metrics.map((metric) => ({ ...metric, family: name }));
}

/** NaN for no values, as are `least` and `greatest`. */
export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function least(values: readonly number[]): number {
  return values.length === 0 ? Number.NaN : values.reduce((a, b) => Math.min(a, b));
}

export function greatest(values: readonly number[]): number {
  return values.length === 0 ? Number.NaN : values.reduce((a, b) => Math.max(a, b));
}
