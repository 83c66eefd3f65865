import type { RecordBatch } from 'apache-arrow';
import type { Message } from 'kafkajs';
import { hash32 } from '../../lib/statistics/hash.ts';
import type { Batches, Topic } from '../../operators/operator.ts';
import { scoredLine } from '../../operators/score/scored-line.ts';
import { cleanedLayout, measuredLayout } from '../../schemas/arrow/layouts.ts';
import type { CleanedRow } from '../../schemas/rows.ts';
import { batchesIn } from '../batches.ts';
import type { Cluster } from './cluster.ts';
import { jsonMessage, MessageFormat } from './messages.ts';
import { produce } from './produce.ts';
import { type KafkaTopic, topicName, topicsOf } from './topics.ts';

/** Puts an operator's output on its topics. */
export class Writer {
  readonly format: MessageFormat;
  readonly #cluster: Cluster;
  readonly #partitions: ReadonlyMap<string, number>;

  private constructor(cluster: Cluster, partitions: ReadonlyMap<string, number>) {
    this.format = new MessageFormat(cluster.context);
    this.#cluster = cluster;
    this.#partitions = partitions;
  }

  static async open(cluster: Cluster): Promise<Writer> {
    const names = [...topicsOf(cluster.context.config).keys()];
    const { topics } = await cluster.persist(() => cluster.admin.fetchTopicMetadata({ topics: names }));
    return new Writer(cluster, new Map(topics.map(({ name, partitions }) => [name, partitions.length])));
  }

  /** Waits out an outage. `from` is the partition that the input came from. */
  async publish({ state, ...output }: Batches, from = 0): Promise<void> {
    await Promise.all(this.#sends(output, from).map((send) => this.#cluster.persist(send)));
    // Last, so that it never names a model which `models` lacks.
    for (const send of this.#sends({ state }, from)) await this.#cluster.persist(send);
  }

  /** Gives up after a few seconds, for a client that is waiting for its answer. */
  async publishOnce(outputs: readonly Batches[]): Promise<void> {
    for (const output of outputs) await Promise.all(this.#sends(output, 0).map((send) => send()));
  }

  #sends(output: Batches, from: number): (() => Promise<void>)[] {
    const { config } = this.#cluster.context;
    const routed = batchesIn(output).map(([topic, batch]): [KafkaTopic, Message[]] => [
      topic,
      this.#route(topic, batch, from),
    ]);
    if (output.scored && config.kafka.jsonScores) routed.push(['scored-json', this.#jsonCopy(output.scored)]);
    return routed.map(([topic, messages]) => () => {
      return produce(this.#cluster.producer, topicName(config, topic), messages);
    });
  }

  /** `cleaned` is split by request. Later topics keep their input's partition, and so keep that split. */
  #route(topic: Topic, batch: RecordBatch, from: number): Message[] {
    const count = this.#partitions.get(topicName(this.#cluster.context.config, topic)) as number;
    const place = (part: RecordBatch, partition: number): Message[] =>
      this.format.encode(topic, part).map((message) => ({ ...message, partition }));
    if (topic !== 'cleaned') return place(batch, from % count);
    const parts = Array.from({ length: count }, (): CleanedRow[] => []);
    for (const row of cleanedLayout.rows(batch)) parts[hash32(row.request) % count].push(row);
    return parts.flatMap((rows, partition) =>
      rows.length ? place(cleanedLayout.batch(rows), partition) : [],
    );
  }

  #jsonCopy(scored: RecordBatch): Message[] {
    const rows = measuredLayout(this.#cluster.context.metrics).rows(scored);
    return rows.map((row) => {
      const { id, a } = row;
      // A lone output has no rival, and so only its quality.
      const line = scoredLine(row) ?? { id, quality: a.quality };
      return jsonMessage(id, JSON.stringify(line));
    });
  }
}
