import type { RecordBatch } from 'apache-arrow';
import type { Message } from 'kafkajs';
import { hash32 } from '../../lib/statistics/hash.ts';
import { cleanedLayout } from '../../schemas/arrow/layouts.ts';
import { type Batches, batchesIn, type Topic } from '../../schemas/topics.ts';
import type { Cluster } from './cluster.ts';
import { MessageFormat } from './messages.ts';
import { streamName } from './metadata.ts';
import { produce } from './produce.ts';
import type { Progress } from './progress.ts';
import { topicName } from './topics.ts';

/** Puts an operator's output on its topics. */
export class Writer {
  readonly format: MessageFormat;
  readonly #cluster: Cluster;
  readonly #progress: Progress;

  constructor(cluster: Cluster, progress: Progress) {
    this.format = new MessageFormat(cluster.topology, cluster.context);
    this.#cluster = cluster;
    this.#progress = progress;
  }

  /** Waits out an outage. `from` is the partition that the input came from. */
  async publish(output: Batches, from = 0): Promise<void> {
    // The changelog that has a store's revision goes last, so that it never vouches for entries which another lacks.
    const heads = this.#cluster.topology.nodes.map(({ state }) => state?.changelogs?.[0]);
    for (const last of [false, true]) {
      const sends = batchesIn(output).filter(([topic]) => heads.includes(topic) === last);
      await Promise.all(
        sends.map(([topic, batch]) => {
          const messages = this.#route(topic, batch, from);
          return this.#cluster.retry(() => this.#send(topic, messages));
        }),
      );
    }
  }

  /** Gives up after a few seconds, for a client that is waiting for its answer. */
  async publishOnce(outputs: readonly Batches[]): Promise<void> {
    for (const output of outputs)
      await Promise.all(
        batchesIn(output).map(([topic, batch]) => this.#send(topic, this.#route(topic, batch, 0))),
      );
  }

  async #send(topic: Topic, messages: Message[]): Promise<void> {
    const name = topicName(this.#cluster.context.config, topic);
    for (const [partition, end] of await produce(this.#cluster.producer, name, messages))
      this.#progress.noteEnd(streamName(name, partition), end);
  }

  #route(topic: Topic, batch: RecordBatch, from: number): Message[] {
    const count = this.#cluster.topics.get(topicName(this.#cluster.context.config, topic))?.partitions ?? 1;
    const { partitioning, layout } = this.#cluster.topology.topics[topic];
    const place = (part: RecordBatch, partition: number): Message[] =>
      this.format.encode(topic, part).map((message) => ({ ...message, partition }));
    if (partitioning === 'key') return this.format.encode(topic, batch);
    if (partitioning !== 'request') return place(batch, partitioning === 'input' ? from % count : 0);
    const parts = Array.from({ length: count }, (): number[] => []);
    for (const [row, { request }] of cleanedLayout.select(batch, 'request').entries())
      parts[hash32(request) % count].push(row);
    return parts.flatMap((rows, partition) =>
      rows.length > 0 ? place(layout.take(batch, rows), partition) : [],
    );
  }
}
