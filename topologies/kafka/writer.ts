import type { RecordBatch } from 'apache-arrow';
import type { Message } from 'kafkajs';
import { hash32 } from '../../lib/statistics/hash.ts';
import { cleanedLayout } from '../../schemas/arrow/layouts.ts';
import { type Batches, batchesIn, type Topic } from '../../schemas/topics.ts';
import type { Cluster } from './cluster.ts';
import { MessageFormat } from './messages.ts';
import { produce } from './produce.ts';
import { topicName, topicsOf } from './topics.ts';

/** Puts an operator's output on its topics. */
export class Writer {
  readonly format: MessageFormat;
  readonly #cluster: Cluster;
  readonly #partitions: ReadonlyMap<string, number>;

  private constructor(cluster: Cluster, partitions: ReadonlyMap<string, number>) {
    this.format = new MessageFormat(cluster.topology.topics, cluster.context);
    this.#cluster = cluster;
    this.#partitions = partitions;
  }

  static async open(cluster: Cluster): Promise<Writer> {
    const names = [...topicsOf(cluster.topology, cluster.context.config).keys()];
    const { topics } = await cluster.retry(() => cluster.admin.fetchTopicMetadata({ topics: names }));
    return new Writer(cluster, new Map(topics.map(({ name, partitions }) => [name, partitions.length])));
  }

  /** Waits out an outage. `from` is the partition that the input came from. */
  async publish(output: Batches, from = 0): Promise<void> {
    // The changelog that has a store's revision goes last, so that it never vouches for entries which another lacks.
    const heads = this.#cluster.topology.nodes.map(({ state }) => state?.changelogs?.[0]);
    for (const last of [false, true]) {
      const sends = batchesIn(output).filter(([topic]) => heads.includes(topic) === last);
      await Promise.all(
        sends.map(([topic, batch]) => this.#cluster.retry(() => this.#send(topic, batch, from))),
      );
    }
  }

  /** Gives up after a few seconds, for a client that is waiting for its answer. */
  async publishOnce(outputs: readonly Batches[]): Promise<void> {
    for (const output of outputs)
      await Promise.all(batchesIn(output).map(([topic, batch]) => this.#send(topic, batch, 0)));
  }

  #send(topic: Topic, batch: RecordBatch, from: number): Promise<void> {
    const name = topicName(this.#cluster.context.config, topic);
    return produce(
      this.#cluster.producer,
      name,
      this.#route(topic, batch, from, this.#partitions.get(name) as number),
    );
  }

  #route(topic: Topic, batch: RecordBatch, from: number, count: number): Message[] {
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
