import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin, Kafka, Producer } from 'kafkajs';
import type { Context } from '../../operators/operator.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Topology } from '../topology.ts';
import { connectProducer, createClient, explain, isTransient } from './client.ts';
import { Metadata, type TopicInfo } from './metadata.ts';
import { createTopics, type KafkaTopics, topicFaults, topicsOf } from './topics.ts';

const RETRY_PAUSE = 1000;

/** A topic is not the one that reading began on. The runtime then connects its stages anew. */
export class TopicsChanged extends Error {}

/** The connections that the operators of one process share. */
export class Cluster {
  readonly topology: Topology;
  readonly context: Context;
  readonly client: Kafka;
  readonly admin: Admin;
  readonly metadata: Metadata;
  producer!: Producer;
  id = '';
  /** By name, as they were at the last `pinTopics`. */
  topics: ReadonlyMap<string, TopicInfo> = new Map();
  readonly #brokers: string[] = [];
  readonly #wanted: KafkaTopics;
  /** The latest error of each call that is being retried. */
  readonly #stuck = new Map<object, string>();
  #lastComplete = performance.now();
  #stopping = false;

  constructor(topology: Topology, context: Context) {
    this.topology = topology;
    this.context = context;
    this.client = createClient(context.config, this.#brokers);
    this.admin = this.client.admin();
    this.#wanted = topicsOf(topology, context.config);
    this.metadata = new Metadata(this.client, [...this.#wanted.keys()]);
  }

  /** Fails within seconds if the brokers are not there: at the start that is most likely a mistake. */
  async connect(): Promise<void> {
    try {
      await this.admin.connect();
      const { clusterId, brokers } = await this.admin.describeCluster();
      this.id = clusterId;
      this.#brokers.push(...brokers.map(({ host, port }) => `${host}:${port}`));
      await this.#createTopics();
      this.producer = await connectProducer(this.client);
    } catch (error) {
      throw explain(error, this.context.config);
    }
  }

  /** The code of an error that some call is waiting out. */
  get trouble(): string | null {
    return [...this.#stuck.values()][0] ?? null;
  }

  /** Tries for as long as the error may pass, unless the process is stopping. A long attempt calls `recovered`. */
  async retry<T>(attempt: (recovered: () => void) => Promise<T>): Promise<T> {
    const recovered = (): void => void this.#stuck.delete(recovered);
    try {
      for (;;) {
        try {
          return await attempt(recovered);
        } catch (error) {
          if (error instanceof TopicsChanged) throw error;
          const { code, message } = explain(error, this.context.config);
          if (!isTransient(error) || this.#stopping) throw explain(error, this.context.config);
          this.#stuck.set(recovered, code);
          this.context.log.warn({ code, cause: message }, 'trying Kafka again');
          await sleep(RETRY_PAUSE);
        }
      }
    } finally {
      recovered();
    }
  }

  /** Takes the topics as they are now for the ones to read, and warns of their faults. */
  async pinTopics(): Promise<void> {
    const { config, log } = this.context;
    this.topics = await this.retry(() => this.#describe([...this.#wanted.keys()]));
    for (const fault of await this.retry(() => topicFaults(this.admin, config, this.#wanted)))
      log.warn({ code: 'kafka-topic' }, fault);
  }

  /** Throws unless these are still the pinned topics, and so vouches for all that was read from them before. */
  async verify(names: readonly string[] = [...this.#wanted.keys()]): Promise<void> {
    for (const [name, { id, partitions }] of await this.#describe(names)) {
      const pinned = this.topics.get(name);
      if (pinned?.id !== id || pinned.partitions !== partitions) throw new TopicsChanged(name);
    }
  }

  /** Creates a deleted topic again, once whoever deleted it has had some time to do so in their own way. */
  async replaceMissing(): Promise<void> {
    const existing = await this.metadata.topics();
    if (existing.size === this.#wanted.size) this.#lastComplete = performance.now();
    else if (performance.now() - this.#lastComplete > this.context.config.kafka.sessionTimeout)
      await this.#createTopics();
  }

  stopRetrying(): void {
    this.#stopping = true;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.producer?.disconnect(), this.admin.disconnect(), this.metadata.close()]);
  }

  async #describe(names: readonly string[]): Promise<Map<string, TopicInfo>> {
    const topics = await this.metadata.topics(names);
    const missing = names.find((name) => !topics.has(name));
    if (missing) throw new PlumblineError('kafka-unavailable', `The topic ${missing} does not exist.`);
    return topics;
  }

  async #createTopics(): Promise<void> {
    const topics = await createTopics(this.admin, this.context.config, this.#wanted);
    if (topics.length > 0) this.context.log.info({ topics }, 'created topics');
  }
}
