import type { ModelFile } from '../../lib/preference-model/model-file.ts';
import { feedbackLayout, type Layout, measuredLayout, rejectedLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { KnownPair, Vote } from '../../schemas/evidence.ts';
import type { MeasuredRow, RejectedRow } from '../../schemas/rows.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import type { Batches, Context, Offsets, Operator } from '../operator.ts';
import type { PairOperator } from '../pair/pair.ts';
import { Journal } from './journal.ts';
import { keyOf } from './ledger/books.ts';
import { Ledger } from './ledger/ledger.ts';
import { erase, sweep } from './ledger/removal.ts';
import { enterWindows } from './ledger/windows.ts';
import { Monitoring } from './monitoring.ts';
import { analyse, type RefitResult } from './refit/analyse.ts';
import { analyseInChild } from './refit/in-child.ts';
import { type Mark, Refits } from './refit/refits.ts';
import { StoredWindows } from './refit/stored-windows.ts';
import { Roster } from './roster.ts';
import { PART } from './store/database.ts';
import { Store } from './store/store.ts';
import { summaryOf } from './summary.ts';

/** Hears of each row once, after it is stored: no duplicate or redelivery gets this far. */
export type Admitted = (
  scored: readonly MeasuredRow[],
  rejected: readonly RejectedRow[],
) => void | Promise<void>;

type Ended = { mark: Mark; result: RefitResult } | { mark: Mark; error: unknown };

/**
 * The stateful end of the pipeline: the ledger, the refits and the monitors, on one store. Every change
 * is one transaction, and returns the entries to publish.
 */
export class Retrainer implements Operator {
  onAdmitted: Admitted | undefined;
  readonly #context: Context;
  readonly #layout: Layout<MeasuredRow>;
  readonly #store: Store;
  readonly #journal: Journal;
  readonly #ledger: Ledger;
  readonly #refits: Refits;
  readonly #windows: StoredWindows;
  readonly #roster: Roster;
  readonly #monitoring: Monitoring;
  readonly #unlock: () => void;
  readonly #closing = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();
  /** A live refit: under way, or ended and not yet taken in. */
  #refit: Promise<void> | null = null;
  #ended: Ended | null = null;
  #swept = false;

  constructor(context: Context, folder: string, unlock: () => void) {
    this.#context = context;
    this.#unlock = unlock;
    this.#layout = measuredLayout(context.metrics);
    this.#store = new Store(folder, context.metrics, !context.replay);
    this.#journal = new Journal(this.#store);
    this.#ledger = new Ledger(context, this.#store);
    this.#refits = new Refits(this.#ledger);
    this.#windows = new StoredWindows(this.#store, (work) => this.#inTurn(work));
    this.#roster = new Roster(context, this.#store, this.#journal);
    this.#monitoring = new Monitoring(context, this.#store, this.#journal);
  }

  async start(): Promise<void> {
    await this.#change(() => this.#store.stamp());
    await this.#roster.load();
    const [job] = this.#refits.begin(this.#roster.champion(), null, false);
    this.#refits.analysis ??= (await analyse(job, [])).analysis;
  }

  async process(input: Batches, offsets: Offsets = new Map()): Promise<Batches> {
    const { scorers } = this.#roster;
    const { books } = this.#ledger;
    const rows = [
      this.#layout.rows(input.scored),
      feedbackLayout.rows(input.feedback),
      rejectedLayout.rows(input.rejected),
    ] as const;
    const [posting, output] = await this.#change(async () => {
      const posted = this.#ledger.post(...rows, scorers.file.status.id);
      await enterWindows(books, posted.entries, (votes) => scorers.predict(votes));
      this.#monitoring.observe(posted.entries);
      for (const [stream, offset] of offsets) books.counts.offsets.set(stream, offset);
      return posted;
    });
    await this.onAdmitted?.(posting.scored, posting.rejected);
    return posting.refused.length === 0
      ? output
      : { ...output, rejected: rejectedLayout.batch(posting.refused) };
  }

  /** A replay refits here and now, when one is due. A live pipeline starts one, and takes it in at a later tick. */
  async tick(): Promise<Batches> {
    if (this.#context.replay) return this.#refits.isDue() ? this.#refitNow(false) : {};
    const [swept, output] = await this.#change(async () => {
      if (this.#ended) await this.#takeIn(this.#ended);
      this.#monitoring.watch.tick();
      return sweep(this.#ledger);
    });
    if (this.#swept && !swept) await this.#inTurn(() => this.#store.database.compact());
    this.#swept = swept;
    if (this.#refit === null && this.#refits.isDue()) await this.#startRefit();
    return output;
  }

  /** Ends a replay with a thorough refit. */
  async finish(): Promise<Batches> {
    this.#monitoring.watch.finish();
    return this.#refitNow(true);
  }

  summary(): Summary {
    return summaryOf(this.#ledger, this.#refits, this.#roster, this.#monitoring.watch);
  }

  /** The model that is scoring. */
  model(): ModelFile {
    return this.#roster.scorers.file;
  }

  offsets(): Offsets {
    return new Map(this.#ledger.books.counts.offsets);
  }

  hashOf(id: string, kind: 'record' | 'feedback'): string | undefined {
    return this.#store.ids.get(keyOf(kind, id))?.[0];
  }

  /** Every stored pair with its standing votes, newest first. Read it without awaiting in between. */
  pairs(): Iterable<{ pair: KnownPair; votes: Vote[] }> {
    return this.#ledger.pairs();
  }

  /** The outputs that pair was holding when the store was last written, oldest first. */
  waitingOutputs(): Parameters<PairOperator['resume']>[0] {
    const outputs = [];
    const { capacity } = this.#context.config.pair;
    for (const [, { sides, ...record }] of this.#store.records.entries({
      reverse: true,
      limit: 2 * capacity,
    })) {
      if (sides.length === 1 && outputs.push({ ...record, a: sides[0] }) === capacity) break;
    }
    return outputs.reverse();
  }

  /** All of `models` and `state`, and the open incidents, in case the last changes were never published. */
  announce(): Batches {
    const open = this.#monitoring.watch.incidents().filter(({ status }) => status === 'open');
    return this.#journal.whole(
      open.map((incident) => ({ key: incident.id, value: JSON.stringify(incident) })),
    );
  }

  /** Takes baselines, cut points, pins, deletions and models from the topics, if the store is behind them. */
  async restore(batches: Batches): Promise<void> {
    await this.#change(async () => {
      if (!this.#journal.adopt(batches)) return;
      this.#monitoring.reset();
      await this.#roster.load();
      for (const [key] of this.#store.durable.under('deleted')) erase(this.#ledger, key.split(PART)[1]);
    });
  }

  async recordGap(gap: Summary['gaps'][number]): Promise<void> {
    const { counts } = this.#ledger.books;
    await this.#change(() => {
      const others = counts.gaps.filter(({ stream, from }) => stream !== gap.stream || from !== gap.from);
      counts.gaps = [...others, gap].slice(-100);
    });
  }

  accept(incident: string, reason: string): Promise<Batches> {
    return this.#command(() => {
      if (this.#monitoring.watch.accept(incident, reason)) return;
      throw new PlumblineError('unknown-incident', 'No open incident has that id.');
    });
  }

  pin(model: string | null): Promise<Batches> {
    return this.#command(async () => {
      if (this.#context.config.model !== undefined)
        throw new PlumblineError('usage', 'The `model` setting fixes the model.');
      await this.#roster.pin(model);
      this.#monitoring.watch.modelPinned();
    });
  }

  delete(id: string): Promise<Batches> {
    return this.#command(() => {
      if (id === '' || id.length > 256 || !erase(this.#ledger, id)) {
        throw new PlumblineError('unknown-record', 'The store has no record with that id.');
      }
      this.#journal.set(keyOf('deleted', id), true);
      this.#monitoring.watch.forget(id);
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#refit;
    await this.#inTurn(() => this.#store.database.close());
    await this.#roster.scorers.close();
    this.#unlock();
  }

  async #refitNow(thorough: boolean): Promise<Batches> {
    const [job, mark] = this.#refits.begin(this.#roster.champion(), this.#monitoring.segmentState, thorough);
    const result = await analyse(job, this.#windows.chunks());
    await this.#windows.trim(result.spent);
    return this.#command(() => this.#takeIn({ mark, result }));
  }

  async #startRefit(): Promise<void> {
    const [job, mark] = await this.#inTurn(async () =>
      this.#refits.begin(this.#roster.champion(), this.#monitoring.segmentState, true),
    );
    this.#refit = analyseInChild(job, this.#windows.chunks(), this.#closing.signal)
      .then(async (result) => {
        await this.#windows.trim(result.spent);
        this.#ended = { mark, result };
      })
      .catch((error) => {
        this.#ended = { mark, error };
      });
  }

  async #takeIn(ended: Ended): Promise<void> {
    this.#ended = null;
    this.#refit = null;
    if ('error' in ended) return this.#refits.fail(ended.error, ended.mark);
    const { mark, result } = ended;
    this.#refits.succeed(result, mark);
    this.#monitoring.refitted(result, mark);
    if (result.promoted) await this.#roster.promote(result.promoted);
  }

  async #command(work: () => void | Promise<void>): Promise<Batches> {
    return (await this.#change(work))[1];
  }

  #change<T>(work: () => T | Promise<T>): Promise<[T, Batches]> {
    return this.#inTurn(() =>
      this.#store.database.transact(async (): Promise<[T, Batches]> => {
        const result = await work();
        this.#ledger.books.save();
        if (!this.#context.replay) {
          this.#ledger.tallies.save();
          this.#monitoring.save();
        }
        return [result, this.#journal.seal()];
      }),
    );
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => undefined);
    return result;
  }
}

export async function openRetrain(context: Context, folder: string): Promise<Retrainer> {
  const unlock = context.replay ? () => undefined : (await import('./store/lock.ts')).lockFolder(folder);
  try {
    const retrainer = new Retrainer(context, folder, unlock);
    await retrainer.start();
    return retrainer;
  } catch (error) {
    unlock();
    throw error;
  }
}
