import type { FeedbackRow, Numbers } from '../../../schemas/rows.ts';
import { splitPairId, withinReach } from '../../pair/meeting.ts';
import type { StoredRecord } from '../store/codecs.ts';
import type { Moment } from '../store/store.ts';
import { Ballots, type Subject, subjectOf } from './ballots.ts';
import { type Books, type Join, keyOf, momentOf, settle } from './books.ts';
import { Opinions } from './opinions.ts';
import type { Tallies } from './tallies.ts';

/** What becomes of feedback. Anything else is the reason why it cannot be about those records. */
export type Outcome = 'joined' | 'waiting' | 'expired' | 'dropped' | { mismatch: string };

function mismatchOf(
  { choice, thumb, verdicts, b, sideless }: FeedbackRow,
  records: StoredRecord[],
): string | null {
  const sides = records.reduce((count, record) => count + record.sides.length, 0);
  if (sides > 2) return 'Feedback about two ids needs two outputs, but one of them is a comparison.';
  if (sides === 2 && sideless) return 'Scores or ratings about two texts must be under `a` or `b`.';
  if (sides === 2) return thumb === null ? null : 'A thumb is about one output, but this is about two texts.';
  const needsTwo = choice !== null || verdicts.size + b.scores.size + b.ratings.size > 0;
  return needsTwo ? 'A choice, a verdict or a side `b` needs two texts, but this is about one output.' : null;
}

/** Applies what people and judges said to the records that they said it of. */
export class Remarks {
  readonly ballots: Ballots;
  readonly opinions: Opinions;
  readonly #books: Books;
  readonly #tallies: Tallies;
  readonly #tell: (join: Join) => void;

  constructor(books: Books, tallies: Tallies, tell: (join: Join) => void) {
    this.#books = books;
    this.#tallies = tallies;
    this.#tell = tell;
    this.ballots = new Ballots(books, tell);
    this.opinions = new Opinions(books, this.ballots, tell);
  }

  join(row: FeedbackRow): Outcome {
    const books = this.#books;
    const isKnown = (id: string): boolean => books.slotOf(id) !== undefined;
    const halves = row.about.length === 1 && !isKnown(row.about[0]) ? splitPairId(row.about[0]) : null;
    const ids = halves?.every(isKnown) ? halves : row.about;
    if (ids.some((id) => books.isDeleted(id))) return 'dropped';
    if (!ids.every(isKnown)) return 'waiting';
    const records = ids.map((id) => books.find(id)).filter((record) => record !== undefined);
    const inTime = records.some((record) => withinReach(row, record, books.context.config));
    if (records.length < ids.length || !inTime) return 'expired';
    const mismatch = mismatchOf(row, records);
    if (mismatch !== null) return { mismatch };
    this.apply(row, records, `feedback ${row.id}`, Number.NaN);
    return 'joined';
  }

  /** `records` are in the row's order. `anonymous` names the voter if the row names no rater. */
  apply(
    row: Omit<FeedbackRow, 'about' | 'sideless'>,
    records: StoredRecord[],
    anonymous: string,
    prediction: number,
  ): void {
    const moment = momentOf(row);
    const voter = row.rater === null ? anonymous : `rater ${row.rater}`;
    const current = [...records];
    const rated = new Set<number>();
    for (const [i, { scores, ratings }] of [row.a, row.b].entries()) {
      const [r, side] = records.length === 2 ? [i, 0] : [0, i];
      const thumb = i === 0 ? row.thumb : null;
      if (scores.size > 0) current[r] = this.#score(current[r], side, scores, moment);
      if (thumb !== null || ratings.size > 0) {
        current[r] = this.opinions.give(current[r], side, voter, thumb, ratings, moment);
      }
      if (ratings.size > 0) rated.add(r);
    }
    for (const r of rated) this.opinions.voteByRatings(current[r], moment);

    const subject: Subject = current.length === 2 ? subjectOf(current[0], current[1]) : [current[0]];
    const swapped = subject[0] !== current[0];
    if (row.verdicts.size > 0) this.ballots.judge(subject, row.verdicts, swapped, moment);
    if (row.choice !== null) {
      this.ballots.cast(subject, {
        voter,
        choice: row.choice,
        swapped,
        targeted: row.targeted,
        moment,
        prediction,
      });
    }
  }

  /** A late score replaces one that came with the record, and reaches the votes and opinions on its text. */
  #score(record: StoredRecord, side: number, late: Numbers, moment: Moment): StoredRecord {
    const key = keyOf('scores', record.id, side);
    const standing = this.#books.standing<number>(key);
    const text = record.sides[side];
    const scores = new Map(text.scores);
    for (const [name, value] of late) {
      if (!settle(standing, name, value, moment)) continue;
      if (!scores.has(name)) this.#tallies.addScore(text.system, name, value);
      scores.set(name, value);
    }
    this.#books.putStanding(key, standing);
    const updated = { ...record, sides: record.sides.with(side, { ...text, scores }) };
    this.#books.replace(updated);

    for (const subject of this.ballots.subjectsOf(record)) {
      const now = subject.map((one) => (one === record ? updated : one)) as unknown as Subject;
      this.ballots.refresh(now, this.ballots.votesOn(subject));
    }
    for (const previous of this.opinions.on(record, side)) {
      this.#tell({ opinion: { ...previous, text: { ...previous.text, scores } }, previous });
    }
    return updated;
  }
}
