import type { Context } from '../../operators/operator.ts';
import { concatenate, layoutsOf } from '../batches.ts';
import type { Wave } from '../intake.ts';
import type { Pipeline } from '../pipeline.ts';
import { BATCHES_UNDER_WAY } from '../runtime.ts';
import { Wakeup } from '../wakeup.ts';
import type { Entry, Inbox } from './inbox.ts';

/** The name under which the store keeps its place in the inbox. */
export const INBOX_STREAM = 'inbox';

/** Sends the inbox through the pipeline, and empties it behind the store. A backlog stays on disk. */
export class Feeder {
  readonly #context: Context;
  readonly #inbox: Inbox;
  readonly #pipeline: Pipeline;
  readonly #arrival = new Wakeup();
  readonly #linger = new Wakeup();
  #read: number;
  #stopping = false;

  constructor(context: Context, inbox: Inbox, pipeline: Pipeline, stored: number) {
    this.#context = context;
    this.#inbox = inbox;
    this.#pipeline = pipeline;
    this.#read = stored;
  }

  wake(): void {
    this.#arrival.notify();
    if (this.#inbox.backlog.records >= this.#context.config.batch.rows) this.#linger.notify();
  }

  stop(): void {
    this.#stopping = true;
    this.#arrival.notify();
    this.#linger.notify();
  }

  /** Resolves once stopped and the waves under way are stored; rejects if one fails. */
  async run(): Promise<void> {
    const layouts = layoutsOf(this.#context.metrics);
    const underWay: Promise<void>[] = [];
    await this.#inbox.release(this.#read);
    for await (const waves of this.#batches()) {
      const { end } = waves[waves.length - 1];
      const batches = concatenate(
        waves.map((wave) => wave.batches),
        layouts,
      );
      const stored = this.#pipeline
        .push(batches, new Map([[INBOX_STREAM, end]]))
        .then(() => this.#inbox.release(end));
      stored.catch(() => this.stop());
      if (underWay.push(stored) >= BATCHES_UNDER_WAY) await underWay.shift();
      if (this.#stopping) break;
    }
    await Promise.all(underWay);
  }

  /** Yields about a batch at a time: one wave of a large body, or the waves of many small ones. */
  async *#batches(): AsyncGenerator<Wave[]> {
    const { rows, bytes, linger } = this.#context.config.batch;
    const unread = (): Entry[] => this.#inbox.entries.filter(({ end }) => end > this.#read);
    while (!this.#stopping) {
      const waiting = unread().reduce((sum, { records }) => sum + records, 0);
      if (waiting === 0) {
        await this.#arrival.wait();
        continue;
      }
      if (waiting < rows) await this.#linger.wait(linger);
      if (this.#stopping) return;
      const waves: Wave[] = [];
      const taken = { records: 0, bytes: 0 };
      for (const entry of unread()) {
        const fits = taken.records + entry.records <= rows && taken.bytes + entry.bytes <= bytes;
        if (!fits && waves.length > 0) break;
        const read = (await this.#inbox.read(entry)).filter(({ end }) => end > this.#read);
        this.#read = entry.end;
        if (!fits) {
          for (const wave of read) yield [wave];
          break;
        }
        waves.push(...read);
        taken.records += entry.records;
        taken.bytes += entry.bytes;
      }
      if (waves.length > 0) yield waves;
    }
  }
}
