import type { Context } from '../operator.ts';
import type { Monitors } from './monitors.ts';
import type { Group, Roster } from './roster.ts';
import type { Ballot } from './settler.ts';
import type { Shelves } from './shelves.ts';

/** What the feeds of votes, opinions and texts need to turn requests into observations. */
export interface FeedParts {
  context: Context;
  shelves: Shelves;
  roster: Roster;
  monitors: Monitors;
}

export function covers({ values }: Ballot, { offset, names }: Group): boolean {
  const end = Math.min(values.length, offset + names.length);
  for (let m = offset; m < end; m++) if (!Number.isNaN(values[m])) return true;
  return false;
}
