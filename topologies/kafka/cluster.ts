import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin, Kafka, Producer } from 'kafkajs';
import type { Context } from '../../operators/operator.ts';
import type { Topology } from '../topology.ts';
import { connectProducer, createClient, explain } from './client.ts';
import { createTopics, topicFaults, topicsOf } from './topics.ts';

const RETRY_PAUSE = 1000;

export interface OffsetRange {
  /** The oldest offset that the partition still holds, and the next that it will give out. */
  low: number;
  high: number;
}

export function streamName(topic: string, partition: number): string {
  return `${topic}/${partition}`;
}

/** The connections that the operators of one process share. */
export class Cluster {
  readonly topology: Topology;
  readonly context: Context;
  readonly client: Kafka;
  readonly admin: Admin;
  readonly producer: Producer;
  #stopping = false;

  private constructor(topology: Topology, context: Context, client: Kafka, admin: Admin, producer: Producer) {
    this.topology = topology;
    this.context = context;
    this.client = client;
    this.admin = admin;
    this.producer = producer;
  }

  /** Fails within seconds if the brokers are not there: at the start that is most likely a mistake. */
  static async connect(topology: Topology, context: Context): Promise<Cluster> {
    const { config, log } = context;
    const client = createClient(config);
    const admin = client.admin();
    const wanted = topicsOf(topology, config);
    try {
      await admin.connect();
      for (const fault of await topicFaults(admin, config, wanted)) log.warn({ code: 'kafka-topic' }, fault);
      const topics = await createTopics(admin, config, wanted);
      if (topics.length > 0) log.info({ topics }, 'created topics');
      return new Cluster(topology, context, client, admin, await connectProducer(client));
    } catch (error) {
      await admin.disconnect();
      throw explain(error, config);
    }
  }

  /** Tries for as long as the brokers are away, unless the process is stopping. */
  async retry<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const explained = explain(error, this.context.config);
        if (explained.code !== 'kafka-unreachable' || this.#stopping) throw explained;
        this.context.log.warn({ code: explained.code, cause: explained.message }, 'trying Kafka again');
        await sleep(RETRY_PAUSE);
      }
    }
  }

  /** By stream. */
  async offsetRanges(topics: readonly string[]): Promise<Map<string, OffsetRange>> {
    const ranges = new Map<string, OffsetRange>();
    for (const topic of topics) {
      for (const { partition, low, high } of await this.admin.fetchTopicOffsets(topic))
        ranges.set(streamName(topic, partition), { low: Number(low), high: Number(high) });
    }
    return ranges;
  }

  stopRetrying(): void {
    this.#stopping = true;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.producer.disconnect(), this.admin.disconnect()]);
  }
}
