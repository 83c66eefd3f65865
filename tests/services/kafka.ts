// What the Kafka tests share: a broker, a fresh set of topics, and kcat as an independent client.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { afterAll, beforeAll } from 'vitest';
import { parseConfig } from '../../schemas/config/parse.ts';
import { createClient } from '../../topologies/kafka/client.ts';
import { lacks } from '../support/needs.ts';
import { type Broker, JARS, startBroker } from './kafka-broker.ts';
import { until } from './server.ts';

/** For tests that stop or configure their broker, and so cannot use the one in KAFKA_BROKERS. */
export function lacksOwnBroker(): boolean {
  return lacks("Apache Kafka's jars (npm run kafka -- --fetch)", existsSync(JARS));
}

export function lacksBroker(): boolean {
  return !process.env.KAFKA_BROKERS && lacksOwnBroker();
}

/** A broker for the enclosing suite. Its address is there once the tests start. */
export function useBroker(): { address: string } {
  const shared = { address: process.env.KAFKA_BROKERS ?? '' };
  let own: Broker | undefined;
  beforeAll(async () => {
    if (shared.address || !existsSync(JARS)) return;
    own = await startBroker();
    shared.address = own.address;
  });
  afterAll(() => own?.remove());
  return shared;
}

export function freshTopics({ address }: { address: string }) {
  return {
    'kafka.brokers': address,
    'kafka.prefix': `test-${randomUUID().slice(0, 8)}`,
    'kafka.partitions': 3,
    // The least that brokers allow by default.
    'kafka.sessionTimeout': '6s',
  };
}

/** A new client each time, since kafkajs's remembers deleted topics. */
export async function withAdmin(address: string, use) {
  const admin = createClient(parseConfig({ kafka: { brokers: [address] } })).admin();
  await admin.connect();
  return use(admin).finally(() => admin.disconnect());
}

/** Empties a topic, as retention would in time. */
export function expire(address: string, topic: string) {
  return withAdmin(address, async (admin) => {
    const partitions = await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions });
  });
}

/** Deletes a topic and creates it again. */
export function recreate(address: string, topic: string, numPartitions = 1) {
  const policy = { name: 'cleanup.policy', value: /\.(state|models)$/.test(topic) ? 'compact' : 'delete' };
  const configEntries = [policy, { name: 'max.message.bytes', value: '8000000' }];
  return withAdmin(address, async (admin) => {
    await admin.deleteTopics({ topics: [topic] });
    await admin.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false });
    await until(() => admin.fetchTopicOffsets(topic));
  });
}

export function kcat(address: string, args: string[], input: string | Buffer = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      'kcat',
      ['-q', '-b', address, '-X', 'allow.auto.create.topics=false', ...args],
      { maxBuffer: 2 ** 28 },
      (error, stdout) => (error ? reject(error) : resolve(stdout)),
    );
    child.stdin?.end(input);
  });
}

/** The JSON messages that a topic holds. */
export async function messagesIn(address: string, topic: string) {
  const text = await kcat(address, ['-C', '-t', topic, '-e', '-X', 'fetch.wait.max.ms=20']);
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
