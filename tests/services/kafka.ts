// What the Kafka tests share: a broker, a fresh set of topics, and kcat as an independent client.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { afterAll, beforeAll } from 'vitest';
import { lacks } from '../support/needs.ts';
import { type Broker, JARS, startBroker } from './kafka-broker.ts';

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

export function kcat(address: string, args: string[], input: string | Buffer = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile('kcat', ['-q', '-b', address, ...args], { maxBuffer: 2 ** 28 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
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
