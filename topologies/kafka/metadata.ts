// Only its id tells a topic from an earlier one of the same name. kafkajs stops at version 6 of the Metadata
// request and ids came with version 10, so this file sends that request itself, over kafkajs's connections.
import { createRequire } from 'node:module';
import type { Kafka, Cluster as KafkaCluster } from 'kafkajs';

const require = createRequire(import.meta.url);
const Encoder = require('kafkajs/src/protocol/encoder');
const Decoder = require('kafkajs/src/protocol/decoder');
const { createErrorFromCode } = require('kafkajs/src/protocol/error');

const METADATA = { apiKey: 3, apiVersion: 10, apiName: 'Metadata' };
const UNKNOWN_TOPIC = 3;

export interface TopicInfo {
  /** Empty on a broker that has no topic ids. */
  id: string;
  partitions: number;
}

export interface OffsetRange {
  /** The oldest offset that the partition still holds, and the next that it will give out. */
  low: number;
  high: number;
}

interface Broker {
  versions: Record<number, { maxVersion: number }>;
  connectionPool: { send(exchange: object): Promise<Map<string, TopicInfo>> };
  metadata(): ReturnType<KafkaCluster['metadata']>;
}

type Connections = KafkaCluster & {
  brokerPool: { findConnectedBroker(): Promise<Broker>; refreshMetadata(topics: string[]): Promise<void> };
};

export function streamName(topic: string, partition: number): string {
  return `${topic}/${partition}`;
}

function encode(names: readonly string[]): unknown {
  const topics = names.map((name) =>
    new Encoder().writeBuffer(Buffer.alloc(16)).writeUVarIntString(name).writeUVarInt(0),
  );
  // Before: the header's tagged fields. After: three flags, all off, and the body's tagged fields.
  return new Encoder().writeUVarInt(0).writeUVarIntArray(topics).writeBuffer(Buffer.alloc(4));
}

function decode(payload: Buffer): Map<string, TopicInfo> {
  const input = new Decoder(payload);
  const each = (read: () => void): number => input.readUVarIntArray(read).length;
  const skipTags = (): void => {
    for (let left = input.readUVarInt(); left > 0; left--) {
      input.readUVarInt();
      input.forward(input.readUVarInt());
    }
  };
  const skipTextAndInt = (): void => input.forward(Math.max(0, input.readUVarInt() - 1) + 4);
  skipTags();
  input.forward(4); // The throttle time.
  each(() => {
    input.forward(4); // A broker's id, then its host and port, and its rack.
    skipTextAndInt();
    input.readUVarIntString();
    skipTags();
  });
  skipTextAndInt(); // The ids of the cluster and its controller.
  const topics = new Map<string, TopicInfo>();
  each(() => {
    const [error, name, id] = [input.readInt16(), input.readUVarIntString(), input.readBytes(16)];
    input.forward(1); // Whether it is internal.
    const partitions = each(() => {
      input.forward(14); // The error, index, leader and epoch, then three lists of replicas.
      for (let list = 0; list < 3; list++) each(() => input.forward(4));
      skipTags();
    });
    input.forward(4); // The authorized operations.
    skipTags();
    if (error === 0) topics.set(name, { id: id.some(Boolean) ? id.toString('base64url') : '', partitions });
    else if (error !== UNKNOWN_TOPIC) throw createErrorFromCode(error);
  });
  return topics;
}

/** Asks the brokers about topics each time. kafkajs's admin client answers from a cache that outlives them. */
export class Metadata {
  readonly #connections: Connections;
  readonly #names: string[];
  /** Always the same one until it fails: another may be a moment behind, and show a deleted topic again. */
  #broker: Broker | undefined;

  constructor(client: Kafka, names: string[]) {
    const create = Object.getOwnPropertySymbols(client).find((key) => /createCluster/.test(String(key)));
    const options = { allowAutoTopicCreation: false, metadataMaxAge: 300_000, isolationLevel: 1 };
    this.#connections = Reflect.get(client, create as symbol)(options);
    this.#names = names;
  }

  /** Those of the topics that exist. */
  async topics(names: readonly string[] = this.#names): Promise<Map<string, TopicInfo>> {
    try {
      this.#broker ??= await this.#connections.brokerPool.findConnectedBroker();
      if (this.#broker.versions[METADATA.apiKey].maxVersion >= METADATA.apiVersion)
        return await this.#broker.connectionPool.send({
          request: { ...METADATA, encode: () => encode(names) },
          response: { decode, parse: (topics: unknown) => topics },
        });
      const all = (await this.#broker.metadata()).topicMetadata.filter(({ topic }) => names.includes(topic));
      return new Map(all.map((one) => [one.topic, { id: '', partitions: one.partitionMetadata.length }]));
    } catch (error) {
      this.#broker = undefined;
      throw error;
    }
  }

  /** By stream. */
  async offsetRanges(names: readonly string[]): Promise<Map<string, OffsetRange>> {
    const connections = this.#connections;
    await connections.brokerPool.refreshMetadata(this.#names);
    const topics = names.map((topic) => ({
      topic,
      partitions: connections
        .findTopicPartitionMetadata(topic)
        .map((one) => ({ partition: one.partitionId })),
    }));
    const ranges = new Map<string, OffsetRange>();
    for (const end of ['low', 'high'] as const) {
      const query = topics.map((topic) => ({ ...topic, fromBeginning: end === 'low' }));
      for (const { topic, partitions } of await connections.fetchTopicsOffset(query)) {
        for (const { partition, offset } of partitions) {
          const stream = streamName(topic, partition);
          ranges.set(stream, { low: 0, high: 0, ...ranges.get(stream), [end]: Number(offset) });
        }
      }
    }
    return ranges;
  }

  close(): Promise<void> {
    return this.#connections.disconnect();
  }
}
