import type { KnownPair, Vote } from '../../../schemas/evidence.ts';
import type { Choice } from '../../../schemas/rows.ts';
import type { StoredRecord } from '../store/codecs.ts';
import { PART } from '../store/database.ts';
import type { Ballot, Moment } from '../store/store.ts';
import { type Books, isLater, type Join, keyOf, settle } from './books.ts';

/** A comparison, or two outputs with their ids in sorted order. */
export type Subject = readonly [StoredRecord] | readonly [StoredRecord, StoredRecord];

/** The voter in a vote that is made from ratings. Raters' names are prefixed, so none can take it. */
export const BY_RATINGS = 'ratings';

const MIRRORED: Record<Choice, Choice> = { a: 'b', b: 'a', tie: 'tie' };

export function subjectOf(x: StoredRecord, y: StoredRecord): Subject {
  return x.id < y.id ? [x, y] : [y, x];
}

function pairKey([x, y]: Subject): string {
  return keyOf(x.id, y?.id ?? '');
}

export interface Cast {
  voter: string;
  /** As the voter saw the sides. */
  choice: Choice;
  swapped: boolean;
  targeted: boolean;
  moment: Moment;
  /** NaN if it is still to be made. */
  prediction: number;
}

/** The vote that stands per voter and pair, and the pair's verdicts. */
export class Ballots {
  readonly #books: Books;
  readonly #tell: (join: Join) => void;

  constructor(books: Books, tell: (join: Join) => void) {
    this.#books = books;
    this.#tell = tell;
  }

  cast(subject: Subject, { voter, choice, swapped, targeted, moment, prediction }: Cast): void {
    const { store, counts } = this.#books;
    const id = keyOf(pairKey(subject), voter);
    const held = store.ballots.get(id);
    if (held && voter !== BY_RATINGS && !isLater(moment, held.moment)) return;
    const ballot: Ballot = {
      choice: swapped ? MIRRORED[choice] : choice,
      swapped,
      targeted,
      moment,
      arrival: held?.arrival ?? counts.arrivals++,
      prediction: held ? held.prediction : prediction,
    };
    store.ballots.put(id, ballot);
    if (!held) {
      counts.feedback.votes.joined += 1;
      this.#books.keep('ballots', id);
      this.link(subject);
    }
    const pair = this.pairOf(subject);
    this.#announce(voteOf(pair, id, ballot), held ? voteOf(pair, id, held) : null);
  }

  choiceOf(subject: Subject, voter: string): Choice | undefined {
    return this.#books.store.ballots.get(keyOf(pairKey(subject), voter))?.choice;
  }

  withdraw(subject: Subject, voter: string): void {
    const { store, counts } = this.#books;
    const id = keyOf(pairKey(subject), voter);
    store.ballots.remove(id);
    store.votes.remove(id);
    counts.feedback.votes.joined -= 1;
    counts.changes += 1;
  }

  judge(subject: Subject, verdicts: ReadonlyMap<string, Choice>, swapped: boolean, moment: Moment): void {
    const before = this.votesOn(subject);
    const key = keyOf('verdicts', pairKey(subject));
    const standing = this.#books.standing<[Choice, boolean]>(key);
    for (const [name, choice] of verdicts) {
      settle(standing, name, [swapped ? MIRRORED[choice] : choice, swapped], moment);
    }
    this.#books.putStanding(key, standing);
    this.link(subject);
    this.refresh(subject, before);
  }

  /** Tells of votes whose pair has gained a score or a verdict. */
  refresh(subject: Subject, before: readonly Vote[]): void {
    if (before.length === 0) return;
    for (const [i, vote] of this.votesOn(subject).entries()) this.#announce(vote, before[i]);
  }

  link([x, y]: Subject): void {
    const { links } = this.#books.store;
    if (y === undefined || links.has(keyOf(x.id, y.id))) return;
    for (const key of [keyOf(x.id, y.id), keyOf(y.id, x.id)]) {
      links.put(key, null);
      this.#books.keep('links', key);
    }
  }

  /** The ids of the outputs that feedback or ratings have compared with this one. */
  linkedTo(id: string): string[] {
    return this.#books.store.links.under(id).map(([key]) => key.slice(id.length + PART.length));
  }

  /** Every pair that the record is in and that may have votes. */
  subjectsOf(record: StoredRecord): Subject[] {
    if (record.sides.length === 2) return [[record]];
    return this.linkedTo(record.id).flatMap((id) => {
      const other = this.#books.find(id);
      return other ? [subjectOf(record, other)] : [];
    });
  }

  pairOf(subject: Subject): KnownPair {
    const [x, y] = subject;
    const standing = [...this.#books.standing<[Choice, boolean]>(keyOf('verdicts', pairKey(subject)))];
    const swapped = standing.filter(([, [[, isSwapped]]]) => isSwapped).map(([name]) => name);
    return {
      about: y ? [x.id, y.id] : [x.id],
      request: x.request,
      time: Math.max(x.time, y?.time ?? 0),
      // Two outputs are in a tag's segment only if neither says otherwise.
      tags: y ? sharedTags(x.tags, y.tags) : x.tags,
      a: x.sides[0],
      b: y ? y.sides[0] : x.sides[1],
      verdicts: new Map(standing.map(([name, [[choice]]]) => [name, choice])),
      swappedVerdicts: swapped.length > 0 ? new Set(swapped) : undefined,
      prediction: x.predictions.get(y?.id ?? '') ?? y?.predictions.get(x.id) ?? Number.NaN,
    };
  }

  votesOn(subject: Subject): Vote[] {
    const ballots = this.#books.store.ballots.under(pairKey(subject));
    if (ballots.length === 0) return [];
    const pair = this.pairOf(subject);
    return ballots.map(([id, ballot]) => voteOf(pair, id, ballot));
  }

  #announce(vote: Vote, previous: Vote | null): void {
    this.#tell({ vote, previous, atVote: this.#books.counts.feedback.votes.joined });
  }
}

function sharedTags(x: StoredRecord['tags'], y: StoredRecord['tags']): StoredRecord['tags'] {
  if (y.size === 0) return x;
  return new Map([...x, ...y].filter(([tag, value]) => (x.get(tag) ?? value) === (y.get(tag) ?? value)));
}

function voteOf(pair: KnownPair, id: string, ballot: Ballot): Vote {
  const { choice, swapped, targeted, arrival, prediction, moment } = ballot;
  const fromRatings = id.endsWith(PART + BY_RATINGS);
  return { ...pair, id, time: moment[0], choice, swapped, targeted, arrival, prediction, fromRatings };
}
