import type { EntryRow } from '../../schemas/rows.ts';
import type { Gap } from '../../schemas/summary/index.ts';
import { toBatches } from '../task.ts';
import type { Cluster } from './cluster.ts';
import { streamName } from './metadata.ts';
import { topicName } from './topics.ts';
import type { Writer } from './writer.ts';

const PREFIX = 'runtime/';
const MOST_GAPS = 100;

export interface Fact {
  /** Of two facts under one key, the earlier stands. */
  time: number;
  /** Of the pipeline, or of the first topic that had a name. */
  id?: string;
  /** By partition, where another team's topic began when it was first read. */
  starts?: number[];
  gap?: Gap;
}

export function isFact({ key }: EntryRow): boolean {
  return key.startsWith(PREFIX);
}

/**
 * What all processes must agree on. It is shared through `state`, beside the changelog, and is also held by each
 * process and each store, so that it outlives that topic.
 */
export class SharedFacts {
  readonly all = new Map<string, Fact>();
  /** Awaited after each change. */
  changed: () => Promise<unknown> = async () => {};
  readonly #cluster: Cluster;
  readonly #writer: Writer;

  constructor(cluster: Cluster, writer: Writer) {
    this.#cluster = cluster;
    this.#writer = writer;
  }

  static in(entries: readonly EntryRow[]): Map<string, Fact | null> {
    const facts = entries.filter(isFact);
    return new Map(facts.map(({ key, value }) => [key.slice(PREFIX.length), JSON.parse(value ?? 'null')]));
  }

  merge(facts: ReadonlyMap<string, Fact | null>): void {
    for (const [key, fact] of facts) {
      if (fact === null) this.all.delete(key);
      else if (fact.time < (this.all.get(key)?.time ?? Number.POSITIVE_INFINITY)) this.all.set(key, fact);
    }
  }

  /** Notes the id of each topic that is new to us, and gives the topic, which holds `published`, all that it lacks. */
  async level(published: ReadonlyMap<string, Fact | null>): Promise<void> {
    const { context, topics, metadata } = this.#cluster;
    const { config, now } = context;
    const theirs = config.kafka.inputs.filter((name) => name !== topicName(config, 'records'));
    const ranges = await this.#cluster.retry(() => metadata.offsetRanges(theirs));
    for (const [name, { id, partitions }] of topics) {
      const starts = Array.from({ length: partitions }, (_, i) => ranges.get(streamName(name, i))?.low ?? 0);
      if (!this.all.get(`topic/${name}`)?.id) this.all.set(`topic/${name}`, { time: now(), id, starts });
    }
    await this.#publish(
      [...this.all.keys()].filter((key) => this.all.get(key)?.time !== published.get(key)?.time),
    );
  }

  /** `topic/partition`, and `topic@id/partition` once the name has passed to a new topic, whose offsets start again. */
  originOf(name: string, partition: number): string {
    return streamName(this.#first(name) ? name : `${name}@${this.#cluster.topics.get(name)?.id}`, partition);
  }

  /** Messages before this offset were never meant for us. */
  startOf(name: string, partition: number): number {
    return this.#first(name)?.starts?.[partition] ?? 0;
  }

  /** Resolves once Kafka has it. */
  async add(key: string, fact: Omit<Fact, 'time'> = {}): Promise<void> {
    if (!this.all.has(key)) this.all.set(key, { ...fact, time: this.#cluster.context.now() });
    const gaps = [...this.all].filter(([, { gap }]) => gap).sort(([, x], [, y]) => x.time - y.time);
    const dropped = gaps.slice(0, -MOST_GAPS).map(([old]) => old);
    for (const old of dropped) this.all.delete(old);
    await this.#publish([key, ...dropped]);
    await this.changed();
  }

  addGap(gap: Gap): Promise<void> {
    this.#cluster.context.log.warn(
      gap,
      gap.deleted ? 'a topic was deleted' : 'retention removed unread input',
    );
    return this.add(`gap/${Object.values(gap).join('/')}`, { gap });
  }

  /** Undefined if the topic is not the first of its name. */
  #first(name: string): Fact | undefined {
    const first = this.all.get(`topic/${name}`);
    return first?.id === this.#cluster.topics.get(name)?.id ? first : undefined;
  }

  #publish(keys: readonly string[]): Promise<void> {
    const state = keys.map((key) => ({
      key: PREFIX + key,
      value: JSON.stringify(this.all.get(key)) ?? null,
    }));
    return this.#writer.publish(toBatches({ state }));
  }
}
