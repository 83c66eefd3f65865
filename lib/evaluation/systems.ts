import type { Pair } from '../../schemas/evidence.ts';
import { UNKNOWN } from '../../schemas/names.ts';

export function systemsOf({ a, b }: Pair): [string, string] {
  return [a.system ?? UNKNOWN, b.system ?? UNKNOWN];
}

/** Whether the pair sets two different, named systems against each other. */
export function comparesTwoSystems({ a, b }: Pair): boolean {
  return a.system !== null && b.system !== null && a.system !== b.system;
}
