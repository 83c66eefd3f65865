import type { Consumer, EachBatchPayload, KafkaMessage, PartitionAssigner } from 'kafkajs';
import type { Topic } from '../../schemas/topics.ts';
import { Wakeup } from '../wakeup.ts';
import { type Cluster, streamName } from './cluster.ts';
import { type Delivery, offsetAfter, rowsIn } from './messages.ts';
import { topicNames } from './topics.ts';

/** Fetching waits while this much is queued, so a backlog stays in Kafka and shows as lag. */
const QUEUE_BYTES = 4_000_000;
const FETCH_BYTES = { maxBytes: 1_000_000, maxBytesPerPartition: 250_000 };

/** One partition, for as long as this process owns it. Offsets name the next message. */
export interface OwnedPartition {
  readonly topic: Topic;
  readonly name: string;
  readonly partition: number;
  readonly stream: string;
  revoked: boolean;
  /** Null before the first fetch, which then starts at the group's committed offset. */
  fetched: number | null;
  /** Everything before this has been acknowledged downstream. Null until the group's offsets are read. */
  processed: number | null;
  /** Where a new owner must start to rebuild its state; never past `processed`. */
  resume: number | null;
  /** Messages fetched and not processed yet. */
  waiting: number;
}

export interface Work extends Delivery {
  owned: OwnedPartition;
  messages: KafkaMessage[];
  /** An earlier owner already passed the results on; these messages only rebuild state. */
  replayed: boolean;
}

export interface BatchSize {
  rows: number;
  bytes: number;
}

export interface Subscription {
  group: string;
  topics: readonly Topic[];
  assigner?: PartitionAssigner;
  /** Offsets kept elsewhere, by stream, which then replace the group's. */
  positions?: ReadonlyMap<string, number>;
  /** Called after each rebalance. What it throws stops the reader. */
  assigned?(partitions: readonly OwnedPartition[]): void;
}

/**
 * A member of a consumer group. It only queues messages, so no operator runs inside a kafkajs handler,
 * and heartbeats go on however long a batch takes.
 */
export class Reader {
  readonly partitions = new Map<string, OwnedPartition>();
  readonly #cluster: Cluster;
  readonly #subscription: Subscription;
  readonly #topics: ReadonlyMap<string, Topic>;
  readonly #changed = new Wakeup();
  #queue: Work[] = [];
  #consumer: Consumer | undefined;
  #running: Promise<void> | undefined;
  #failure: unknown;
  #committed = '';
  #joined = false;
  #closed = false;

  constructor(cluster: Cluster, subscription: Subscription) {
    this.#cluster = cluster;
    this.#subscription = subscription;
    const { config } = cluster.context;
    this.#topics = new Map(
      subscription.topics.flatMap((topic) => topicNames(config, topic).map((name) => [name, topic])),
    );
  }

  /** Resolves once the group has given this member its share, which may be nothing. */
  async join(): Promise<void> {
    this.#running ??= this.#cluster.retry(() => this.#consume()).catch((error) => this.#fail(error));
    while (!this.#joined && !this.#closed && !this.#failure) await this.#changed.wait();
    if (this.#failure) throw this.#failure;
  }

  /**
   * The oldest messages, up to about one batch: of one partition, or of any if `mixed`.
   * Returns none if nothing arrives within `timeout`.
   */
  async take(
    mixed: boolean,
    timeout: number,
    size: BatchSize = this.#cluster.context.config.batch,
  ): Promise<Work[]> {
    if (this.#queue.length === 0 && !this.#failure) await this.#changed.wait(timeout);
    if (this.#failure) throw this.#failure;
    const taken: Work[] = [];
    let { rows, bytes } = size;
    for (const work of this.#queue) {
      if (!mixed && work.owned !== this.#queue[0].owned) continue;
      if (rows <= 0 || bytes <= 0 || work.replayed !== this.#queue[0].replayed) break;
      let count = 0;
      for (; count < work.messages.length && rows > 0 && bytes > 0; count++) {
        rows -= rowsIn(work.messages[count]);
        bytes -= work.messages[count].value?.length ?? 0;
      }
      taken.push({ ...work, messages: work.messages.splice(0, count) });
    }
    this.#queue = this.#queue.filter(({ messages }) => messages.length > 0);
    this.#changed.notify();
    return taken;
  }

  /** True if `take` has left nothing behind. */
  get isDrained(): boolean {
    return this.#queue.length === 0;
  }

  /** Makes a waiting `take` return. */
  interrupt(): void {
    this.#changed.notify();
  }

  /** Call once the results of `work` are acknowledged. `replayFrom` is the oldest offset that the state rests on. */
  done({ owned, messages, replayed }: Work, replayFrom: number | null): void {
    const next = offsetAfter(messages);
    if (!replayed) {
      owned.waiting -= messages.length;
      owned.processed = next;
    }
    owned.resume = replayFrom ?? next;
  }

  /** A commit that fails, as in a rebalance, costs no more than some redelivery. */
  async commit(): Promise<void> {
    const offsets = [...this.partitions.values()].flatMap(({ name, partition, resume, processed }) =>
      resume === null ? [] : { topic: name, partition, offset: String(resume), metadata: String(processed) },
    );
    const signature = JSON.stringify(offsets);
    if (offsets.length === 0 || signature === this.#committed) return;
    try {
      await this.#consumer?.commitOffsets(offsets);
      this.#committed = signature;
    } catch {
      this.#committed = '';
    }
  }

  /** Messages not processed yet, in the partitions that this member owns. */
  async lag(): Promise<number> {
    const ranges = await this.#cluster.offsetRanges([...this.#topics.keys()]);
    let lag = 0;
    for (const owned of this.partitions.values()) {
      const { low, high } = ranges.get(owned.stream) ?? { low: 0, high: 0 };
      const processed = owned.processed ?? (await this.#groupPosition(owned));
      lag += owned.waiting + Math.max(0, high - Math.max(low, processed, owned.fetched ?? 0));
    }
    return lag;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#changed.notify();
    await this.#running;
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.#changed.notify();
  }

  /** One consumer's life: until the reader closes, or until kafkajs gives up, which throws. */
  async #consume(): Promise<void> {
    const { group, assigner } = this.#subscription;
    const { sessionTimeout } = this.#cluster.context.config.kafka;
    const heartbeatInterval = Math.min(1000, sessionTimeout / 4);
    const consumer = this.#cluster.client.consumer({
      ...FETCH_BYTES,
      groupId: group,
      sessionTimeout,
      heartbeatInterval,
      maxWaitTimeInMs: heartbeatInterval / 2,
      allowAutoTopicCreation: false,
      partitionAssigners: assigner && [assigner],
      retry: { restartOnFailure: async () => false },
    });
    let crash: Error | undefined;
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      crash = payload.error;
      this.#changed.notify();
    });
    // This also follows a batch of nothing but transaction markers, which eachBatch never sees.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { topic, partition, lastOffset } }) => {
      const owned = this.partitions.get(streamName(topic, partition));
      if (owned) owned.fetched = Number(lastOffset) + 1;
    });
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      try {
        this.#reassign(consumer, payload.memberAssignment);
      } catch (error) {
        this.#fail(error);
      }
    });
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [...this.#topics.keys()], fromBeginning: true });
      await consumer.run({ autoCommit: false, eachBatch: (payload) => this.#enqueue(payload) });
      this.#consumer = consumer;
      while (!this.#closed && !crash) await this.#changed.wait();
      if (crash) throw crash;
    } finally {
      this.#consumer = undefined;
      await consumer.disconnect();
    }
  }

  /** A partition that stays goes on from where it was, so a rebalance repeats no work there. */
  #reassign(consumer: Consumer, assignment: Record<string, number[]>): void {
    const { group, positions, assigned } = this.#subscription;
    for (const owned of this.partitions.values()) {
      owned.revoked = !assignment[owned.name]?.includes(owned.partition);
      if (owned.revoked) this.partitions.delete(owned.stream);
    }
    this.#queue = this.#queue.filter(({ owned }) => !owned.revoked);
    for (const [name, topic] of this.#topics) {
      for (const partition of assignment[name] ?? []) {
        const stream = streamName(name, partition);
        const start = positions ? (positions.get(stream) ?? 0) : null;
        const fresh = { topic, name, partition, stream, revoked: false, resume: null, waiting: 0 };
        const owned = this.partitions.get(stream) ?? { ...fresh, fetched: start, processed: start };
        this.partitions.set(stream, owned);
        if (owned.fetched !== null) consumer.seek({ topic: name, partition, offset: String(owned.fetched) });
      }
    }
    assigned?.([...this.partitions.values()]);
    this.#cluster.context.log.info({ group, partitions: [...this.partitions.keys()] }, 'joined a group');
    this.#joined = true;
    this.#changed.notify();
  }

  /** How far the group had processed: a commit's metadata says so, since a node with state per partition commits an earlier offset. */
  async #groupPosition({ name, partition }: OwnedPartition): Promise<number> {
    const groupId = this.#subscription.group;
    const [{ partitions }] = await this.#cluster.admin.fetchOffsets({ groupId, topics: [name] });
    const commit = partitions.find((one) => one.partition === partition);
    return Math.max(0, Number(commit?.metadata || (commit?.offset ?? 0)));
  }

  async #enqueue({ batch, heartbeat }: EachBatchPayload): Promise<void> {
    while (this.#queuedBytes() > QUEUE_BYTES && !this.#closed) {
      await this.#changed.wait(250);
      await heartbeat();
    }
    const owned = this.partitions.get(streamName(batch.topic, batch.partition));
    if (!owned) return;
    owned.processed ??= await this.#groupPosition(owned);
    const { processed, topic, stream } = owned;
    for (const replayed of [true, false]) {
      const messages = batch.messages.filter(({ offset }) => Number(offset) < processed === replayed);
      if (messages.length > 0) this.#queue.push({ owned, topic, stream, messages, replayed });
      if (!replayed) owned.waiting += messages.length;
    }
    this.#changed.notify();
  }

  #queuedBytes(): number {
    let bytes = 0;
    for (const { messages } of this.#queue) for (const { value } of messages) bytes += value?.length ?? 1;
    return bytes;
  }
}
