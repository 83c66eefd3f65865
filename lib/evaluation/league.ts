import { BradleyTerry, type Match } from '../statistics/bradley-terry.ts';
import { groupBy } from '../statistics/by-request.ts';
import { tally } from '../statistics/counts.ts';
import { sigmoid } from '../statistics/logistic.ts';

/** A match between two named players. */
export interface Meeting extends Omit<Match, 'a' | 'b'> {
  a: string;
  b: string;
}

export function playersOf({ a, b }: Meeting): string[] {
  return [a, b];
}

/** A player with this share of the most meetings can stand in for the anchor. */
const WELL_COMPARED = 0.8;

/** The anchor if it plays. Else the first well compared player by name, which a few more votes will not change. */
function chooseAnchor(met: ReadonlyMap<string, number>, anchor: string): string {
  if (met.has(anchor)) return anchor;
  const least = WELL_COMPARED * Math.max(...met.values());
  return [...met].flatMap(([player, count]) => (count >= least ? [player] : [])).sort()[0];
}

/** Players that chains of meetings link. Nothing can be said of one against a player of another league. */
export class League<Game extends Meeting = Meeting> {
  /** The one that the others are measured against comes first. */
  readonly players: readonly string[];
  readonly meetings: readonly Game[];
  readonly #places: ReadonlyMap<string, number>;
  #fit: BradleyTerry | undefined;

  constructor(meetings: readonly Game[], anchor: string) {
    const met = tally(meetings, playersOf);
    const first = chooseAnchor(met, anchor);
    this.players = [first, ...[...met.keys()].filter((player) => player !== first).sort()];
    this.meetings = meetings;
    this.#places = new Map(this.players.map((player, place) => [player, place]));
  }

  /** With no edge, unless `controlled`. */
  match({ a, b, outcome, weight, edge }: Meeting, controlled = false): Match {
    const [placeOfA, placeOfB] = [this.#places.get(a) as number, this.#places.get(b) as number];
    return { a: placeOfA, b: placeOfB, outcome, weight, edge: controlled ? edge : 0 };
  }

  /** In log-odds against the first player. NaN for a stranger. */
  strength(player: string): number {
    this.#fit ??= new BradleyTerry(
      this.players.length,
      this.meetings.map((meeting) => this.match(meeting)),
    );
    const place = this.#places.get(player);
    return place === undefined ? Number.NaN : this.#fit.strength(place);
  }

  chance(player: string, against: string): number {
    return sigmoid(this.strength(player) - this.strength(against));
  }
}

/** Splits meetings into leagues, the largest first. */
export function formLeagues<Game extends Meeting>(meetings: readonly Game[], anchor: string): League<Game>[] {
  const parents = new Map<string, string>();
  const rootOf = (player: string): string => {
    const parent = parents.get(player);
    if (parent === undefined) return player;
    const root = rootOf(parent);
    if (root !== parent) parents.set(player, root);
    return root;
  };
  for (const { a, b } of meetings) {
    const [x, y] = [rootOf(a), rootOf(b)];
    if (x !== y) parents.set(y, x);
  }
  const groups = [...groupBy(meetings, ({ a }) => rootOf(a)).values()];
  return groups.sort((x, y) => y.length - x.length).map((group) => new League(group, anchor));
}
