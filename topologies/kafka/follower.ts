import { randomUUID } from 'node:crypto';
import type { EntryRow } from '../../schemas/rows.ts';
import type { Topic } from '../../schemas/topics.ts';
import type { Cluster } from './cluster.ts';
import { entriesIn, offsetAfter } from './messages.ts';
import { Reader } from './reader.ts';
import { topicName } from './topics.ts';

const POLL_TIMEOUT = 1000;

/** Reads a compacted topic from its start, in a group of its own that commits nothing. */
export class Follower {
  readonly #cluster: Cluster;
  readonly #topic: Topic;
  readonly #reader: Reader;
  #closed = false;

  constructor(cluster: Cluster, topic: Topic) {
    const group = `${cluster.context.config.kafka.prefix}.follow-${topic}.${randomUUID()}`;
    this.#cluster = cluster;
    this.#topic = topic;
    this.#reader = new Reader(cluster, { group, topics: [topic], positions: new Map() });
  }

  /** The latest value of each key so far, in the order of their last writes. Removed keys are left out. */
  async catchUp(): Promise<EntryRow[]> {
    const name = topicName(this.#cluster.context.config, this.#topic);
    const ranges = await this.#cluster.retry(() => this.#cluster.offsetRanges([name]));
    const unread = new Map([...ranges].filter(([, { low, high }]) => high > low));
    const latest = new Map<string, EntryRow>();
    while (unread.size > 0 && !this.#closed) {
      await this.#reader.join();
      for (const { stream, messages } of await this.#reader.take(true, POLL_TIMEOUT)) {
        for (const entry of entriesIn(messages)) {
          latest.delete(entry.key);
          if (entry.value !== null) latest.set(entry.key, entry);
        }
        if (offsetAfter(messages) >= (unread.get(stream)?.high ?? 0)) unread.delete(stream);
      }
    }
    return [...latest.values()];
  }

  /** Hands over each later change, until the follower is closed. */
  async follow(apply: (entries: EntryRow[]) => Promise<void>): Promise<void> {
    await this.#reader.join();
    while (!this.#closed) {
      const entries = (await this.#reader.take(true, POLL_TIMEOUT)).flatMap(({ messages }) =>
        entriesIn(messages),
      );
      if (entries.length > 0) await apply(entries);
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#reader.close();
  }
}
