import { randomUUID } from 'node:crypto';
import type { EntryRow, RejectedRow } from '../../schemas/rows.ts';
import type { Topic } from '../../schemas/topics.ts';
import { offsetAfter } from './messages.ts';
import { Reader } from './reader.ts';
import type { Connections } from './stage.ts';
import { topicName } from './topics.ts';

const POLL_TIMEOUT = 1000;

/** Reads a compacted topic from its start, in a group of its own that commits nothing. */
export class Follower {
  readonly #connections: Connections;
  readonly #name: string;
  readonly #reader: Reader;
  readonly #latest = new Map<string, EntryRow>();
  readonly #positions = new Map<string, number>();
  readonly #rejected: RejectedRow[] = [];
  #closed = false;

  constructor(connections: Connections, topic: Topic) {
    const { config } = connections.cluster.context;
    const group = `${config.kafka.prefix}.follow-${topic}.${randomUUID()}`;
    this.#connections = connections;
    this.#name = topicName(config, topic);
    this.#reader = new Reader(connections, { group, topics: [topic], positions: new Map() });
  }

  /** The latest value of each key so far, in the order of their last writes. Removed keys are left out. */
  async catchUp(): Promise<EntryRow[]> {
    const { cluster } = this.#connections;
    const ranges = await cluster.retry(() => cluster.metadata.offsetRanges([this.#name]));
    const isBehind = (): boolean =>
      [...ranges].some(([stream, { low, high }]) => high > Math.max(low, this.#positions.get(stream) ?? 0));
    while (isBehind() && !this.#closed) {
      const entries = await this.#read();
      // The end that we wait for may be that of a topic which is gone.
      if (entries.length === 0) await cluster.retry(() => cluster.verify([this.#name]));
      for (const entry of entries) {
        this.#latest.delete(entry.key);
        if (entry.value !== null) this.#latest.set(entry.key, entry);
      }
    }
    return [...this.#latest.values()];
  }

  /** Hands over each later change, until the follower is closed. */
  async follow(apply: (entries: EntryRow[]) => Promise<void>): Promise<void> {
    this.#latest.clear();
    while (!this.#closed) {
      const entries = await this.#read();
      if (entries.length > 0 || this.#rejected.length > 0) await apply(entries);
    }
  }

  /** The bad messages since the last call. Their origin is known only once the shared facts have been read. */
  takeRejected(): RejectedRow[] {
    return this.#rejected.splice(0).map((row) => {
      const partition = Number(row.origin.split('/')[1]);
      return { ...row, origin: this.#connections.facts.originOf(this.#name, partition) };
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#reader.close();
  }

  async #read(): Promise<EntryRow[]> {
    await this.#reader.join();
    const work = await this.#reader.take(true, POLL_TIMEOUT);
    for (const { stream, messages } of work) this.#positions.set(stream, offsetAfter(messages));
    const { entries, foreign } = this.#connections.writer.format.decodeEntries(work);
    for (const row of foreign) this.#rejected.push(row);
    return entries;
  }
}
