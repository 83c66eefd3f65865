import { ratingOf, SAME_RATING } from '../../../lib/evaluation/ratings.ts';
import type { Opinion } from '../../../schemas/evidence.ts';
import type { Numbers, Thumb } from '../../../schemas/rows.ts';
import type { StoredRecord, StoredSide } from '../store/codecs.ts';
import type { Moment, Standing } from '../store/store.ts';
import { type Ballots, BY_RATINGS, type Subject, subjectOf } from './ballots.ts';
import { type Books, type Join, keyOf, settle } from './books.ts';

/** One rater's standing on one text has the thumb, the arrival number, and each aspect behind a prefix. */
type View = Standing<Thumb | number>;
const THUMB = 'thumb';
const ARRIVAL = 'arrival';
const ASPECT = '=';

function ratingsIn(view: View): Map<string, number> {
  const aspects = [...view].filter(([name]) => name.startsWith(ASPECT));
  return new Map(aspects.map(([name, [rating]]) => [name.slice(ASPECT.length), rating as number]));
}

/** The side's mean ratings once one rater's have gone from `before` to `after`. */
function rerated(side: StoredSide, before: Numbers, after: Numbers): StoredSide {
  const ratings = new Map(side.ratings);
  const raters = new Map(side.raters);
  for (const [aspect, rating] of after) {
    const mean = ratings.get(aspect) ?? 0;
    const count = (raters.get(aspect) ?? 0) + Number(!before.has(aspect));
    ratings.set(aspect, mean + (rating - (before.get(aspect) ?? mean)) / count);
    raters.set(aspect, count);
  }
  return { ...side, ratings, raters };
}

/** Thumbs and ratings of single texts, and the votes that two different ratings make. */
export class Opinions {
  readonly #books: Books;
  readonly #ballots: Ballots;
  readonly #tell: (join: Join) => void;

  constructor(books: Books, ballots: Ballots, tell: (join: Join) => void) {
    this.#books = books;
    this.#ballots = ballots;
    this.#tell = tell;
  }

  /** Returns the record as it is afterwards. */
  give(
    record: StoredRecord,
    side: number,
    voter: string,
    thumb: Thumb | null,
    ratings: Numbers,
    moment: Moment,
  ): StoredRecord {
    const { counts } = this.#books;
    const key = keyOf('opinion', record.id, side, voter);
    const view: View = this.#books.standing(key);
    const previous = view.size > 0 ? this.#opinionOf(record, side, key, view) : null;
    let changed = thumb !== null && settle(view, THUMB, thumb, moment);
    for (const [aspect, rating] of ratings)
      changed = settle(view, ASPECT + aspect, rating, moment) || changed;
    if (!changed) return record;
    if (previous === null) {
      view.set(ARRIVAL, [counts.arrivals++, ...moment]);
      counts.feedback.opinions.joined += 1;
    }
    this.#books.putStanding(key, view);
    const opinion = this.#opinionOf(record, side, key, view);
    this.#tell({ opinion, previous });
    if (ratings.size === 0) return record;

    const rated = rerated(record.sides[side], previous?.text.ratings ?? new Map(), opinion.text.ratings);
    const updated = { ...record, sides: record.sides.with(side, rated) };
    this.#books.replace(updated);
    if (record.sides.length === 1 && record.sides[0].ratings.size === 0) this.#meetRated(updated);
    return updated;
  }

  /** Casts, changes or withdraws the votes that the record's ratings make. */
  voteByRatings(record: StoredRecord, moment: Moment): void {
    if (record.chosen) return;
    for (const subject of this.#ballots.subjectsOf(record)) {
      if (subject.every(({ request }) => request === record.request)) this.#compare(subject, moment);
    }
  }

  on(record: StoredRecord, side: number): Opinion[] {
    const views = this.#books.store.standing.under('opinion', record.id, String(side));
    return views.map(([key, view]) => this.#opinionOf(record, side, key, view as View));
  }

  #compare(subject: Subject, moment: Moment): void {
    const aspect = this.#books.context.config.rating;
    const [a, b] = subject.flatMap(({ sides }) => sides).map(({ ratings }) => ratingOf(ratings, aspect));
    const choice = Math.abs(a - b) > SAME_RATING ? (a > b ? 'a' : 'b') : undefined;
    if (choice === this.#ballots.choiceOf(subject, BY_RATINGS)) return;
    if (choice === undefined) this.#ballots.withdraw(subject, BY_RATINGS);
    else {
      const cast = { voter: BY_RATINGS, swapped: false, targeted: false, prediction: Number.NaN };
      this.#ballots.cast(subject, { ...cast, choice, moment });
    }
  }

  /** A newly rated output is compared with the latest rated ones of its request. */
  #meetRated(record: StoredRecord): void {
    const { store, context } = this.#books;
    const earlier = store.rated.get(record.request);
    if (earlier === undefined) this.#books.keep('rated', record.request);
    for (const id of earlier ?? []) {
      const other = this.#books.find(id);
      if (other && id !== record.id) this.#ballots.link(subjectOf(record, other));
    }
    store.rated.put(record.request, [...(earlier ?? []), record.id].slice(-context.config.pair.rivals));
  }

  #opinionOf(record: StoredRecord, side: number, key: string, view: View): Opinion {
    const ratings = ratingsIn(view);
    return {
      id: key,
      about: record.id,
      side,
      arrival: view.get(ARRIVAL)?.[0] as number,
      request: record.request,
      time: Math.max(...[...view.values()].map(([, time]) => time)),
      tags: record.tags,
      text: { ...record.sides[side], ratings },
      thumb: (view.get(THUMB)?.[0] as Thumb | undefined) ?? null,
      rating: ratingOf(ratings, this.#books.context.config.rating),
    };
  }
}
