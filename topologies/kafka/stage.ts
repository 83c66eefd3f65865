import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import type { Batches, Offsets } from '../../operators/operator.ts';
import { rejectedLayout } from '../../schemas/arrow/layouts.ts';
import { type Node, type OperatorName, TOPOLOGY } from '../graph.ts';
import { Meter } from '../meter.ts';
import { BATCHES_UNDER_WAY, TICK } from '../runtime.ts';
import type { Cluster } from './cluster.ts';
import { offsetAfter } from './messages.ts';
import { type BatchSize, Reader, type Subscription, type Work } from './reader.ts';
import type { Writer } from './writer.ts';

/**
 * The least milliseconds between two batches that are not full. Each batch of clean becomes a message on every
 * partition of three topics, and each of retrain is a flush to disk: unpaced, a trickle would fill a core.
 */
const PACE: Partial<Record<OperatorName, number>> = { clean: 200, retrain: 250 };
/** clean splits its batch among the partitions, so it takes up to this many at once. */
const MOST_SPLIT = 4;

export interface Connections {
  cluster: Cluster;
  writer: Writer;
}

/** An operator as a stage runs it. */
export interface Handler {
  process(input: Batches, offsets: Offsets, work: readonly Work[]): Promise<Batches>;
  /** The oldest offset of that partition which the operator's state still rests on. */
  held?(work: Work): number | null;
  tick?(): Promise<Batches>;
  close(): Promise<void>;
}

/** One operator between its topics. An offset is committed only after its results are acknowledged. */
export class Stage {
  readonly meter: Meter;
  readonly reader: Reader;
  readonly #node: Node;
  readonly #handler: Handler;
  readonly #writer: Writer;
  readonly #depth: number;
  readonly #mixesPartitions: boolean;
  readonly #size: BatchSize;
  readonly #pace: number;
  #calls: Promise<unknown> = Promise.resolve();
  #published: Promise<void> = Promise.resolve();
  #running: Promise<void> | undefined;
  #stopping = false;

  constructor(
    name: OperatorName,
    handler: Handler,
    { cluster, writer }: Connections,
    { meter = new Meter(), ...subscription }: Partial<Subscription> & { meter?: Meter } = {},
  ) {
    const { kafka, batch } = cluster.context.config;
    this.#node = TOPOLOGY[name];
    this.meter = meter;
    this.#handler = handler;
    this.#writer = writer;
    // Any other operator takes its next batch while the last one's results are being written.
    this.#depth = this.#node.concurrent ? BATCHES_UNDER_WAY : 2;
    // The operators between these two write to the partition that they read from.
    this.#mixesPartitions = name === 'clean' || name === 'retrain';
    const split = name === 'clean' ? Math.min(kafka.partitions, MOST_SPLIT) : 1;
    this.#size = { rows: split * batch.rows, bytes: split * batch.bytes };
    this.#pace = PACE[name] ?? 0;
    const group = `${kafka.prefix}.${name}`;
    this.reader = new Reader(cluster, { group, topics: this.#node.reads, ...subscription });
  }

  /** Resolves when the stage is stopped, and rejects if it cannot go on. */
  run(): Promise<void> {
    this.#running = this.#loop();
    return this.#running;
  }

  /** Makes a call between batches, and resolves once its output is on the topics. */
  interpose(call: () => Promise<Batches>): Promise<void> {
    return this.#inOrder(this.#call(call), (output) => this.#writer.publish(output));
  }

  /** Finishes the batches under way. What is only queued is left to the next owner. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.reader.interrupt();
    await Promise.allSettled([this.#running]);
    await Promise.allSettled([this.#calls]);
    await this.reader.commit();
    await this.reader.close();
    await this.#handler.close();
  }

  async #loop(): Promise<void> {
    const underWay: Promise<void>[] = [];
    let ticked = performance.now();
    while (!this.#stopping) {
      const work = await this.reader.take(this.#mixesPartitions, TICK, this.#size);
      const rest = this.#pace > 0 && work.length > 0 && this.reader.isDrained && pause(this.#pace);
      if (work.length > 0) underWay.push(this.#process(work));
      if (performance.now() - ticked >= TICK) {
        ticked = performance.now();
        underWay.push(this.interpose(async () => (await this.#handler.tick?.()) ?? {}));
      }
      while (underWay.length >= this.#depth) await underWay.shift();
      await rest;
      await nextTurn();
    }
    await this.#published;
  }

  #process(work: Work[]): Promise<void> {
    const { input, strays } = this.#writer.format.decode(work);
    const offsets = new Map(work.map(({ stream, messages }) => [stream, offsetAfter(messages)]));
    const result = this.#call(async () => ({
      output: await this.meter.measure(input, () => this.#handler.process(input, offsets, work)),
      held: this.#handler.held?.(work[0]) ?? null,
    }));
    return this.#inOrder(result, async ({ output, held }) => {
      if (!work[0].replayed) {
        if (strays.length > 0) await this.#writer.publish({ rejected: rejectedLayout.batch(strays) });
        await this.#writer.publish(output, work[0].claim.partition);
      }
      for (const one of work) this.reader.done(one, held);
    });
  }

  #call<T>(call: () => Promise<T>): Promise<T> {
    const result = this.#node.concurrent ? call() : this.#calls.then(call);
    this.#calls = result;
    return result;
  }

  /** Results are published in the order of their calls. After a failure nothing more is. */
  #inOrder<T>(result: Promise<T>, publish: (result: T) => Promise<void>): Promise<void> {
    this.#published = Promise.all([result, this.#published]).then(([value]) => publish(value));
    // The loop hears of the failure when it comes to this batch.
    this.#published.catch(() => this.reader.interrupt());
    return this.#published;
  }
}
