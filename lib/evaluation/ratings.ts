import type { Numbers } from '../../schemas/rows.ts';
import { mean } from '../statistics/aggregates.ts';

/** Means that differ by less than this differ only by rounding. */
export const SAME_RATING = 1e-9;

/** The chosen aspect, or the mean of all. NaN if there is none. */
export function ratingOf(ratings: Numbers, aspect: string | undefined): number {
  return aspect === undefined ? mean([...ratings.values()]) : (ratings.get(aspect) ?? Number.NaN);
}
