import type { FeedbackRow } from '../../../schemas/rows.ts';
import { splitPairId } from '../../pair/meeting.ts';
import { PART } from '../store/database.ts';
import { type Books, type Counts, type FeedbackKind, keyOf } from './books.ts';

export function kindOf({ choice, thumb, a, b }: FeedbackRow): FeedbackKind {
  if (choice !== null) return 'votes';
  return thumb !== null || a.ratings.size + b.ratings.size > 0 ? 'opinions' : 'lateScores';
}

/** Any id whose arrival might let the feedback join: what it is about, or the halves of a pair's id. */
function awaitedBy({ about }: FeedbackRow): readonly string[] {
  return about.length === 1 ? [about[0], ...(splitPairId(about[0]) ?? [])] : about;
}

/** Feedback that came before its record. */
export class Waiting {
  readonly #books: Books;

  constructor(books: Books) {
    this.#books = books;
  }

  add(row: FeedbackRow): void {
    const { store, counts, lease } = this.#books;
    store.pending.put(row.id, row);
    store.pendingByTime.put([kindOf(row), row.time, row.id], null);
    for (const id of awaitedBy(row)) store.awaited.put(keyOf(id, row.id), null);
    counts.feedback[kindOf(row)].waiting += 1;
    lease.pending.push(row.id);
  }

  remove(row: FeedbackRow): void {
    const { store, counts } = this.#books;
    store.pending.remove(row.id);
    store.pendingByTime.remove([kindOf(row), row.time, row.id]);
    for (const id of awaitedBy(row)) store.awaited.remove(keyOf(id, row.id));
    counts.feedback[kindOf(row)].waiting -= 1;
  }

  /** In the order that it came. */
  for(id: string): FeedbackRow[] {
    const { store, counts } = this.#books;
    const { votes, opinions, lateScores } = counts.feedback;
    if (votes.waiting + opinions.waiting + lateScores.waiting === 0) return [];
    const rows = store.awaited
      .under(id)
      .map(([key]) => store.pending.get(key.slice(id.length + PART.length)));
    return (rows as FeedbackRow[]).sort((x, y) => x.sequence - y.sequence);
  }

  /** Overdue feedback counts as expired at once, though it can join for as long as it is stored. */
  counts(kind: FeedbackKind): Counts['feedback'][FeedbackKind] {
    const { store, counts, context } = this.#books;
    const { joined, waiting, expired } = counts.feedback[kind];
    const cutoff = counts.watermark - context.config.retention.records;
    // Time 0 is that of a replay which has shown no time yet.
    const overdue = waiting > 0 && cutoff > 1 ? store.pendingByTime.count([kind, 1], [kind, cutoff]) : 0;
    return { joined, waiting: waiting - overdue, expired: expired + overdue };
  }
}
