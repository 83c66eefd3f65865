// The dimensions along which the mix of traffic can change.
import type { Provenance } from '../../schemas/evidence.ts';

export const [LANGUAGE, SYSTEM, RATER] = ['language', 'system', 'rater'];
/** These are held fixed, but a fault is never said to be confined to one. */
export const [SOURCE, SYSTEMS, HOUR] = ['kind of source', 'pair of systems', 'hour of the day'];
/** The quality segment. It only selects rows. */
export const TIER = 'segment';

export const NO_STRATA: ReadonlyMap<string, string> = new Map();

const OWN = [LANGUAGE, SYSTEM, RATER, SOURCE, SYSTEMS, HOUR, TIER];

export function isTag(dimension: string): boolean {
  return !OWN.includes(dimension);
}

export function canNameSlice(dimension: string): boolean {
  return dimension !== SOURCE && dimension !== SYSTEMS && dimension !== HOUR && dimension !== TIER;
}

export function dimensionOfTag(tag: string): string {
  // Such names would not survive as keys in JSON or in an object.
  return isTag(tag) && !/^[$_]/.test(tag) ? tag : `tag:${tag}`;
}

export function strataOf(
  { tags, language, sourceKind }: Omit<Provenance, 'rater'> & { tags: ReadonlyMap<string, string> },
  ...more: [string, string | null | undefined][]
): Map<string, string> {
  const strata = new Map<string, string>();
  if (language) strata.set(LANGUAGE, language);
  if (sourceKind) strata.set(SOURCE, sourceKind);
  for (const [dimension, value] of more) if (value) strata.set(dimension, value);
  for (const [tag, value] of tags) strata.set(dimensionOfTag(tag), value);
  return strata;
}
