import { countBy, groupBy } from '../statistics/aggregates.ts';
import { type Match, playersOf } from '../statistics/bradley-terry.ts';

/** A player with this share of the highest match count may replace a missing anchor. */
const WELL_COMPARED = 0.8;

/**
 * By name, but the anchor first. Without it, the first well-compared player leads, which stays stable as
 * votes arrive.
 */
function listPlayers(matches: readonly Match[], anchor: string): string[] {
  const counts = countBy(matches, playersOf);
  const players = [...counts.keys()].sort();
  const least = WELL_COMPARED * Math.max(...counts.values());
  const first = counts.has(anchor)
    ? anchor
    : players.find((player) => (counts.get(player) as number) >= least);
  return [...new Set([first as string, ...players])];
}

/** Players linked by chains of matches. Players of different components cannot be compared. */
export interface ConnectedComponent<M extends Match> {
  /** The reference player, against which the others are measured, comes first. */
  players: string[];
  matches: M[];
}

/** Splits matches into connected components by union-find, the largest first. */
export function findComponents<M extends Match>(
  matches: readonly M[],
  anchor: string,
): ConnectedComponent<M>[] {
  const parents = new Map<string, string>();
  const rootOf = (player: string): string => {
    const parent = parents.get(player);
    if (parent === undefined) return player;
    const root = rootOf(parent);
    if (root !== parent) parents.set(player, root);
    return root;
  };
  for (const { a, b } of matches) {
    const [x, y] = [rootOf(a), rootOf(b)];
    if (x !== y) parents.set(y, x);
  }
  const groups = [...groupBy(matches, ({ a }) => rootOf(a)).values()];
  groups.sort((x, y) => y.length - x.length);
  return groups.map((group) => ({ players: listPlayers(group, anchor), matches: group }));
}
