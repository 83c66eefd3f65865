import { hash32 } from '../../../lib/statistics/hash.ts';
import type { ErrorCode } from '../../../schemas/errors/index.ts';
import type { KnownPair, Vote } from '../../../schemas/evidence.ts';
import type {
  FeedbackRow,
  MeasuredRow,
  Numbers,
  Position,
  RejectedRow,
  Side,
} from '../../../schemas/rows.ts';
import type { Context } from '../../operator.ts';
import type { StoredRecord } from '../store/codecs.ts';
import type { Store } from '../store/store.ts';
import { type Subject, subjectOf } from './ballots.ts';
import { Books, type Join, keyOf } from './books.ts';
import { type Outcome, Remarks } from './remarks.ts';
import { Tallies } from './tallies.ts';
import { kindOf, Waiting } from './waiting.ts';

const NONE: Numbers = new Map();

export type Entry = Join | { record: MeasuredRow } | { scores: string[]; time: number };

/** What one batch added. Duplicates and redeliveries leave no trace here. */
export interface Posting {
  /** For the monitors, in input order. */
  entries: Entry[];
  scored: MeasuredRow[];
  rejected: RejectedRow[];
  /** Those of `rejected` that only the ledger could find. */
  refused: RejectedRow[];
}

/** Counts each record once, keeps its features, and joins feedback to them in any order. */
export class Ledger {
  readonly books: Books;
  readonly tallies: Tallies;
  readonly waiting: Waiting;
  readonly remarks: Remarks;
  #posting: Posting = { entries: [], scored: [], rejected: [], refused: [] };

  constructor(context: Context, store: Store) {
    this.books = new Books(context, store);
    this.tallies = new Tallies(context, store);
    this.waiting = new Waiting(this.books);
    this.remarks = new Remarks(this.books, this.tallies, (join) => this.#posting.entries.push(join));
  }

  /**
   * Takes the rows in the order of their input, so that how they were batched changes nothing.
   * `model` is the id of the scoring model, whose predictions need not be made again.
   */
  post(scored: MeasuredRow[], feedback: FeedbackRow[], rejected: RejectedRow[], model: string): Posting {
    const posting: Posting = { entries: [], scored: [], rejected: [], refused: [] };
    this.#posting = posting;
    const steps: [sequence: number, step: () => void][] = [];
    for (let start = 0, end = 1; start < scored.length; start = end++) {
      while (scored[end]?.kind === 'pair') end++;
      const [row, ...pairs] = scored.slice(start, end);
      steps.push([row.sequence, () => this.#postRecord(row, pairs, model)]);
    }
    for (const row of feedback) steps.push([row.sequence, () => this.#postFeedback(row)]);
    for (const row of rejected) steps.push([row.sequence, () => this.#reject(row)]);
    if (feedback.length + rejected.length > 0) steps.sort(([x], [y]) => x - y);
    for (const [, step] of steps) step();
    return posting;
  }

  /** Every stored pair with its standing votes, newest first. */
  *pairs(): Generator<{ pair: KnownPair; votes: Vote[] }> {
    const { ballots } = this.remarks;
    for (const [slot, record] of this.books.store.records.entries({ reverse: true })) {
      for (const subject of this.#subjectsEndingWith(record, slot)) {
        yield { pair: ballots.pairOf(subject), votes: ballots.votesOn(subject) };
      }
    }
  }

  #subjectsEndingWith(record: StoredRecord, slot: number): Subject[] {
    if (record.sides.length === 2) return [[record]];
    const rivals = new Set([...record.predictions.keys(), ...this.remarks.ballots.linkedTo(record.id)]);
    return [...rivals].flatMap((id) => {
      const rival = (this.books.slotOf(id) ?? slot) < slot ? this.books.find(id) : undefined;
      return rival ? [subjectOf(record, rival)] : [];
    });
  }

  #postRecord(given: MeasuredRow, pairs: MeasuredRow[], model: string): void {
    const { books, tallies } = this;
    const slot = books.counts.slots;
    if (!this.#admit('record', given, slot) || books.isDeleted(given.id)) return;
    books.counts.slots += 1;
    const row = this.#labelled(given);
    const predictions = new Map(row.kind === 'comparison' ? [['', row.probabilityA]] : []);
    for (const pair of pairs)
      predictions.set(pair.outputs[Number(pair.outputs[0] === row.id)], pair.probabilityA);
    const texts = row.kind === 'comparison' ? [row.a, row.b as Side] : [row.a];
    // Ratings are entered below, as their rater's, like those that come later.
    const sides = texts.map((side) => (side.ratings.size === 0 ? side : { ...side, ratings: NONE }));
    const { id, request, time, stamped, tags } = row;
    const record = { id, request, time, stamped, tags, sides, chosen: row.choice !== null, predictions };
    books.store.records.put(slot, record);
    tallies.addRow(row);
    for (const pair of pairs) tallies.addRow(this.#labelled(pair));
    this.#posting.scored.push(given, ...pairs);
    this.#posting.entries.push({ record: row });

    const [a, b] = [0, 1].map((i) => ({ scores: NONE, ratings: texts[i]?.ratings ?? NONE }));
    const prediction = row.model === model ? row.probabilityA : Number.NaN;
    this.remarks.apply({ ...row, a, b }, [record], 'record', prediction);
    for (const early of this.waiting.for(id)) {
      const outcome = this.remarks.join(early);
      if (outcome === 'waiting') continue;
      this.waiting.remove(early);
      this.#conclude(early, outcome);
    }
  }

  #postFeedback(row: FeedbackRow): void {
    if (!this.#admit('feedback', row, -1)) return;
    const scores = [...row.a.scores.keys(), ...row.b.scores.keys(), ...row.verdicts.keys()];
    if (scores.length > 0) this.#posting.entries.push({ scores, time: row.time });
    this.#conclude(row, this.remarks.join(row));
  }

  #conclude(row: FeedbackRow, outcome: Outcome): void {
    const { counts } = this.books;
    const kind = kindOf(row);
    if (outcome === 'waiting') this.waiting.add(row);
    else if (outcome === 'expired') counts.feedback[kind].expired += 1;
    else if (outcome === 'joined' && kind === 'lateScores') counts.feedback.lateScores.joined += 1;
    else if (typeof outcome === 'object') {
      counts.records.accepted -= 1;
      this.#refuse(row, 'feedback-mismatch', outcome.mismatch);
    }
  }

  /** The first delivery of an id wins. The same position again is a redelivery, and counts for nothing. */
  #admit(kind: 'record' | 'feedback', row: MeasuredRow | FeedbackRow, slot: number): boolean {
    const { store, counts, context } = this.books;
    const key = keyOf(kind, row.id);
    const origin = hash32(row.origin);
    const first = store.ids.get(key);
    if (first !== undefined) {
      if (first[0] !== row.hash)
        this.#refuse(row, 'id-conflict', `An earlier ${kind} has this id and other content.`);
      else if ((first[1] !== origin || first[2] !== row.sequence) && this.books.firstRefusal(row)) {
        counts.records.duplicate += 1;
      }
      return false;
    }
    if (!this.#learnNames(row)) {
      const limit = context.config.limits.scores;
      this.#refuse(
        row,
        'too-many-scores',
        `It would take the distinct score names past the limit of ${limit} (limits.scores).`,
      );
      return false;
    }
    store.ids.put(key, [row.hash, origin, row.sequence, slot]);
    this.books.keep('ids', key);
    this.books.see(row.time);
    counts.records.accepted += 1;
    return true;
  }

  #learnNames({ a, b, verdicts }: MeasuredRow | FeedbackRow): boolean {
    const { counts, context } = this.books;
    const scores = [...a.scores.keys(), ...(b?.scores.keys() ?? [])].filter(
      (name) => !counts.scores.includes(name),
    );
    const judges = [...verdicts.keys()].filter((name) => !counts.judges.includes(name));
    if (scores.length + judges.length === 0) return true;
    const names = new Set([...counts.scores, ...counts.judges, ...scores, ...judges]);
    if (names.size > context.config.limits.scores) return false;
    counts.scores = [...new Set([...counts.scores, ...scores])].sort();
    counts.judges = [...counts.judges, ...judges];
    return true;
  }

  #labelled(row: MeasuredRow): MeasuredRow {
    const relabel = (side: Side): Side => {
      const system = this.tallies.label(side.system);
      return system === side.system ? side : { ...side, system };
    };
    const a = relabel(row.a);
    const b = row.kind === 'output' || row.b === null ? row.b : relabel(row.b);
    return a === row.a && b === row.b ? row : { ...row, a, b };
  }

  #refuse({ origin, line, sequence }: Position, code: ErrorCode, reason: string): void {
    const row = { origin, line, sequence, code, reason };
    if (this.#reject(row)) this.#posting.refused.push(row);
  }

  #reject(row: RejectedRow): boolean {
    if (!this.books.firstRefusal(row)) return false;
    this.books.countRejection(row);
    this.#posting.rejected.push(row);
    return true;
  }
}
