import { countBy, groupBy } from '../statistics/aggregates.ts';
import { BradleyTerry, type IndexedMatch } from '../statistics/bradley-terry.ts';
import { sigmoid } from '../statistics/logistic.ts';

/** A match between two players, who are named by their systems. */
export interface Match extends Omit<IndexedMatch, 'a' | 'b'> {
  a: string;
  b: string;
}

export function playersOf({ a, b }: Match): string[] {
  return [a, b];
}

/** A player with this share of the highest match count may replace a missing anchor. */
const WELL_COMPARED = 0.8;

/**
 * The anchor if present. Otherwise the first well-compared player by name, which stays stable as votes
 * arrive.
 */
function chooseAnchor(matchCounts: ReadonlyMap<string, number>, anchor: string): string {
  if (matchCounts.has(anchor)) return anchor;
  const least = WELL_COMPARED * Math.max(...matchCounts.values());
  return [...matchCounts].flatMap(([player, count]) => (count >= least ? [player] : [])).sort()[0];
}

/** Players linked by chains of matches. Players of different components cannot be compared. */
export class ConnectedComponent<M extends Match = Match> {
  /** The reference player, against which the others are measured, comes first. */
  readonly players: readonly string[];
  readonly matches: readonly M[];
  readonly #places: ReadonlyMap<string, number>;
  #fit: BradleyTerry | undefined;

  constructor(matches: readonly M[], anchor: string) {
    const matchCounts = countBy(matches, playersOf);
    const first = chooseAnchor(matchCounts, anchor);
    this.players = [first, ...[...matchCounts.keys()].filter((player) => player !== first).sort()];
    this.matches = matches;
    this.#places = new Map(this.players.map((player, place) => [player, place]));
  }

  /** The match with its players numbered. Its covariate is 0 unless `controlled`. */
  indexed({ a, b, outcome, weight, covariate }: Match, controlled = false): IndexedMatch {
    const [placeOfA, placeOfB] = [this.#places.get(a) as number, this.#places.get(b) as number];
    return { a: placeOfA, b: placeOfB, outcome, weight, covariate: controlled ? covariate : 0 };
  }

  /** In log-odds against the first player. NaN for a player outside the component. */
  strength(player: string): number {
    this.#fit ??= new BradleyTerry(
      this.players.length,
      this.matches.map((match) => this.indexed(match)),
    );
    const place = this.#places.get(player);
    return place === undefined ? Number.NaN : this.#fit.strength(place);
  }

  chance(player: string, against: string): number {
    return sigmoid(this.strength(player) - this.strength(against));
  }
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
  return groups.sort((x, y) => y.length - x.length).map((group) => new ConnectedComponent(group, anchor));
}
