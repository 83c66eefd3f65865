import { type SegmentState, segmentsOf } from '../../lib/evaluation/segments.ts';
import type { EntryRow } from '../../schemas/rows.ts';
import type { Context } from '../operator.ts';
import { Watch } from '../watch/watch.ts';
import { type Journal, putEntries } from './journal.ts';
import { keyOf } from './ledger/books.ts';
import type { Entry } from './ledger/ledger.ts';
import type { RefitResult } from './refit/analyse.ts';
import type { Mark } from './refit/refits.ts';
import { PART } from './store/database.ts';
import type { Store } from './store/store.ts';

const SEGMENTS = 'segments';
const WATCH = 'watch';

/** Runs the watch beside the retrainer: feeds it what joins, and keeps its state in the same transactions. */
export class Monitoring {
  watch: Watch;
  segmentState: SegmentState | null;
  readonly #context: Context;
  readonly #store: Store;
  readonly #journal: Journal;

  constructor(context: Context, store: Store, journal: Journal) {
    this.#context = context;
    this.#store = store;
    this.#journal = journal;
    this.watch = this.#load();
    this.segmentState = journal.read(SEGMENTS, null);
  }

  /** Starts again from the journal alone. */
  reset(): void {
    for (const key of this.#store.monitors.keys()) this.#store.monitors.remove(key);
    this.watch = this.#load();
    this.segmentState = this.#journal.read(SEGMENTS, null);
  }

  observe(entries: readonly Entry[]): void {
    const { watch } = this;
    for (const entry of entries) {
      if ('record' in entry) watch.record(entry.record);
      else if ('scores' in entry) watch.scores(entry.scores, entry.time);
      else if ('opinion' in entry) watch.opinion(entry.opinion, entry.previous);
      else {
        const segments = segmentsOf(entry.vote, this.#context.config, this.segmentState);
        watch.vote(entry.vote, entry.previous, segments, entry.atVote);
      }
    }
  }

  refitted({ analysis, segmentState }: RefitResult, { atVote, time }: Mark): void {
    this.segmentState = segmentState;
    this.#journal.set(SEGMENTS, segmentState);
    this.watch.refit(analysis, atVote, time);
  }

  save(): void {
    const { local, durable, alerts } = this.watch.changes();
    putEntries(this.#store.monitors, local);
    this.#journal.write(
      'state',
      durable.map(({ key, value }): EntryRow => ({ key: keyOf(WATCH, key), value })),
    );
    this.#journal.write('alerts', alerts);
  }

  #load(): Watch {
    const durable = this.#store.durable.under(WATCH);
    const saved = durable.map(([key, value]): [string, string] => [
      key.slice(WATCH.length + PART.length),
      value,
    ]);
    return new Watch(this.#context, new Map([...saved, ...this.#store.monitors.entries()]));
  }
}
