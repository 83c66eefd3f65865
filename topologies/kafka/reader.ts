import type { Consumer, EachBatchPayload, KafkaMessage, PartitionAssigner } from 'kafkajs';
import type { Gap } from '../../schemas/summary/index.ts';
import type { Topic } from '../../schemas/topics.ts';
import { Wakeup } from '../wakeup.ts';
import { explain, isTransient } from './client.ts';
import { type Cluster, TopicsChanged } from './cluster.ts';
import type { SharedFacts } from './facts.ts';
import { commitsOf } from './groups.ts';
import { type Delivery, offsetAfter, rowsIn } from './messages.ts';
import { type OffsetRange, streamName } from './metadata.ts';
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
  /** Null until the group's offsets are read. */
  fetched: number | null;
  /** Everything before this has been acknowledged downstream. Null until the group's offsets are read. */
  processed: number | null;
  /** Where a new owner must start to rebuild its state; never past `processed`. */
  resume: number | null;
  /** Messages fetched and not processed yet. */
  waiting: number;
  /** What had been fetched at the last `compareWith`. */
  compared: number;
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
  /** Reports messages that were gone before they were fetched. No later one is taken until it resolves. */
  lost?(gap: Gap): Promise<void>;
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
  readonly #facts: SharedFacts;
  readonly #subscription: Subscription;
  readonly #topics: ReadonlyMap<string, Topic>;
  readonly #topicIds: Cluster['topics'];
  readonly #changed = new Wakeup();
  #queue: Work[] = [];
  /** Fetched since the topics were last verified. */
  readonly #unverified = new Set<Work>();
  #reported: Promise<unknown> = Promise.resolve();
  #consumer: Consumer | undefined;
  #running: Promise<void> | undefined;
  #failure: unknown;
  #committed = '';
  #joined = false;
  #closed = false;

  constructor({ cluster, facts }: { cluster: Cluster; facts: SharedFacts }, subscription: Subscription) {
    this.#cluster = cluster;
    this.#facts = facts;
    this.#topicIds = cluster.topics;
    this.#subscription = subscription;
    const { config } = cluster.context;
    this.#topics = new Map(
      subscription.topics.flatMap((topic) => topicNames(config, topic).map((name) => [name, topic])),
    );
  }

  /** Resolves once the group has given this member its share, which may be nothing. */
  async join(): Promise<void> {
    this.#running ??= this.#cluster
      .retry((recovered) => this.#consume(recovered))
      .catch((error) => this.#fail(error));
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
    // A fetch names its topic only by name, and so may have read a new one from the old one's offset.
    const unverified = [...this.#unverified];
    if (unverified.length > 0)
      await this.#cluster.retry(() => this.#cluster.verify([...this.#topics.keys()]));
    await this.#reported;
    for (const work of unverified) this.#unverified.delete(work);
    if (this.#failure) throw this.#failure;
    const taken: Work[] = [];
    let { rows, bytes } = size;
    for (const work of this.#queue) {
      if (!mixed && work.owned !== this.#queue[0].owned) continue;
      if (rows <= 0 || bytes <= 0 || this.#unverified.has(work) || work.replayed !== this.#queue[0].replayed)
        break;
      let count = 0;
      for (; count < work.messages.length && rows > 0 && bytes > 0; count++) {
        rows -= rowsIn(work.messages[count]);
        bytes -= work.messages[count].value?.length ?? 0;
      }
      const origin = this.#facts.originOf(work.owned.name, work.owned.partition);
      taken.push({ ...work, origin, messages: work.messages.splice(0, count) });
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
    const offsets = [...this.partitions.values()].flatMap(({ name, partition, resume, processed }) => {
      const metadata = `${processed} ${this.#topicIds.get(name)?.id}`;
      return resume === null ? [] : { topic: name, partition, offset: String(resume), metadata };
    });
    const signature = JSON.stringify(offsets);
    if (offsets.length === 0 || signature === this.#committed) return;
    try {
      await this.#consumer?.commitOffsets(offsets);
      this.#committed = signature;
    } catch (error) {
      this.#committed = '';
      if (!isTransient(error)) this.#fail(explain(error, this.#cluster.context.config));
    }
  }

  /** Reports what retention has removed unread. Returns the messages not processed yet, in this member's partitions. */
  async compareWith(ranges: ReadonlyMap<string, OffsetRange>): Promise<number> {
    let lag = 0;
    for (const owned of this.partitions.values()) {
      const { low, high } = ranges.get(owned.stream) ?? {};
      if (low === undefined || high === undefined || owned.fetched === null) continue;
      // All that shows of a replaced topic on a broker without topic ids.
      if (high < owned.compared) throw new TopicsChanged(owned.name);
      this.#skipTo(owned, low);
      owned.compared = owned.fetched;
      lag += owned.waiting + Math.max(0, high - Math.max(owned.processed ?? 0, owned.fetched));
    }
    await this.#reported;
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
  async #consume(recovered: () => void): Promise<void> {
    if (this.#closed) return;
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
    // A batch of nothing but transaction markers never reaches eachBatch.
    consumer.on(
      consumer.events.END_BATCH_PROCESS,
      ({ payload: { topic, partition, lastOffset, batchSize } }) => {
        const owned = this.partitions.get(streamName(topic, partition));
        if (owned?.fetched != null && batchSize === 0)
          owned.fetched = Math.max(owned.fetched, Number(lastOffset) + 1);
      },
    );
    // Not on joining, since it may be the fetch that fails each time.
    consumer.on(consumer.events.FETCH, recovered);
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
        const fresh = {
          topic,
          name,
          partition,
          stream,
          revoked: false,
          resume: null,
          waiting: 0,
          compared: 0,
        };
        const owned = this.partitions.get(stream) ?? { ...fresh, fetched: start, processed: start };
        this.partitions.set(stream, owned);
      }
    }
    this.#seek(consumer, [...this.partitions.values()]);
    this.#locate(consumer).catch((error) => this.#fail(error));
    assigned?.([...this.partitions.values()]);
    this.#cluster.context.log.info({ group, partitions: [...this.partitions.keys()] }, 'joined a group');
    this.#joined = true;
    this.#changed.notify();
  }

  /** A partition whose position is not known yet waits for `#locate`. */
  #seek(consumer: Consumer, partitions: readonly OwnedPartition[]): void {
    try {
      for (const { name: topic, partition, fetched } of partitions) {
        consumer[fetched === null ? 'pause' : 'resume']([{ topic, partitions: [partition] }]);
        if (fetched !== null) consumer.seek({ topic, partition, offset: String(fetched) });
      }
    } catch {
      // The consumer has stopped meanwhile. The next one seeks when it joins.
    }
  }

  /** Starts each new partition at the group's commit, unless that was made in another topic of this name. */
  async #locate(consumer: Consumer): Promise<void> {
    const cluster = this.#cluster;
    const unlocated = [...this.partitions.values()].filter(({ fetched }) => fetched === null);
    if (unlocated.length === 0) return;
    const names = [...this.#topics.keys()];
    const [commits, ranges] = await cluster.retry(() =>
      Promise.all([commitsOf(cluster, this.#subscription.group), cluster.metadata.offsetRanges(names)]),
    );
    await cluster.retry(() => cluster.verify(names));
    for (const owned of unlocated.filter(({ revoked }) => !revoked && !this.#closed)) {
      if (owned.fetched === null) {
        const { low = 0, high = Number.POSITIVE_INFINITY } = ranges.get(owned.stream) ?? {};
        const start = this.#facts.startOf(owned.name, owned.partition);
        const commit = commits.get(owned.stream);
        const { resume, processed } =
          commit && commit.processed <= high ? commit : { resume: start, processed: start };
        Object.assign(owned, { resume, processed, fetched: resume });
        this.#skipTo(owned, low);
      }
      this.#seek(consumer, [owned]);
    }
  }

  /** Gives up the messages before `to`, which the topic no longer holds. */
  #skipTo(owned: OwnedPartition, to: number): void {
    if (owned.fetched === null || to <= owned.fetched) return;
    const from = Math.max(owned.fetched, owned.processed ?? 0);
    owned.fetched = to;
    // kafkajs answers an offset that is out of range with a commit of its own.
    this.#committed = '';
    if (to <= from) return;
    const gap = { stream: this.#facts.originOf(owned.name, owned.partition), from, to };
    this.#reported = this.#reported
      .then(() => this.#cluster.retry(() => this.#cluster.verify([owned.name])))
      .then(() => this.#subscription.lost?.(gap))
      .catch((error) => this.#fail(error));
  }

  async #enqueue({ batch, heartbeat }: EachBatchPayload): Promise<void> {
    const owned = this.partitions.get(streamName(batch.topic, batch.partition));
    if (!owned || owned.fetched === null) return;
    // Not the first message's offset: compaction and transactions also leave holes.
    this.#skipTo(owned, Number(Reflect.get(batch, 'fetchedOffset')));
    const { fetched, processed, topic, stream } = owned;
    const fresh = batch.messages.filter(({ offset }) => Number(offset) >= fetched);
    for (const replayed of [true, false]) {
      const messages = fresh.filter(({ offset }) => Number(offset) < (processed ?? 0) === replayed);
      if (messages.length === 0) continue;
      const work = { owned, topic, stream, origin: stream, messages, replayed };
      this.#queue.push(work);
      this.#unverified.add(work);
      if (!replayed) owned.waiting += messages.length;
    }
    owned.fetched = Math.max(fetched, Number(batch.lastOffset()) + 1);
    this.#changed.notify();
    while (this.#queuedBytes() > QUEUE_BYTES && !this.#closed) {
      await this.#changed.wait(250);
      await heartbeat();
    }
  }

  #queuedBytes(): number {
    let bytes = 0;
    for (const { messages } of this.#queue) for (const { value } of messages) bytes += value?.length ?? 1;
    return bytes;
  }
}
