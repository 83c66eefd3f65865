import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ConnectionOptions } from 'node:tls';
import kafkajs, { type Kafka, type Producer, type SASLOptions } from 'kafkajs';
import type { Config } from '../../schemas/config/index.ts';
import { hasErrorCode, messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import { registerCodecs } from './codecs.ts';

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

// kafkajs 2.2.4 re-arms a timer of no length while nothing is pending, and so wakes 900 times a second.
const queue: RequestQueue = createRequire(import.meta.url)('kafkajs/src/network/requestQueue').prototype;
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
  if (this.pending.length > 0) schedule.call(this);
};
registerCodecs();

function tlsOptions({ enabled, ...files }: Config['kafka']['tls']): ConnectionOptions | boolean {
  const named = Object.entries(files);
  if (named.length === 0) return enabled;
  try {
    return Object.fromEntries(named.map(([name, file]) => [name, readFileSync(file)]));
  } catch (cause) {
    throw new PlumblineError('bad-config', `kafka.tls: ${messageOf(cause)}`, { cause });
  }
}

function saslOptions({ mechanism, username, password }: Config['kafka']['sasl']): SASLOptions | undefined {
  if (mechanism && username && password) return { mechanism, username, password } as SASLOptions;
  if (!mechanism && !username && !password) return undefined;
  throw new PlumblineError('bad-config', 'kafka.sasl needs a mechanism, a username and a password.');
}

export function createClient({ kafka }: Config): Kafka {
  if (kafka.brokers.length === 0) throw new PlumblineError('usage', 'Name the brokers with --kafka.');
  return new kafkajs.Kafka({
    clientId: kafka.prefix,
    brokers: kafka.brokers,
    ssl: tlsOptions(kafka.tls),
    sasl: saslOptions(kafka.sasl),
    connectionTimeout: 5000,
    // A few seconds of retries. Whoever can afford to wait longer tries again, and says so in the log.
    retry: { initialRetryTime: 100, maxRetryTime: 1000, retries: 5 },
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

export async function connectProducer(client: Kafka): Promise<Producer> {
  const producer = client.producer({
    allowAutoTopicCreation: false,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  return producer;
}

function* causesOf(error: unknown): Generator<Error & { type?: string }> {
  if (!(error instanceof Error)) return;
  yield error;
  for (const inner of (error as AggregateError).errors ?? [error.cause]) yield* causesOf(inner);
}

/** Names what went wrong in kafkajs. All but `kafka-unreachable` need a person. */
export function explain(error: unknown, { kafka }: Config): PlumblineError {
  if (hasErrorCode(error)) return error;
  const causes = [...causesOf(error)];
  const said = messageOf(causes.at(-1) ?? error).replace(/\.$/, '');
  const kinds = causes.map(({ name, type }) => `${name} ${type}`).join();
  const explained = (code: PlumblineError['code'], what: string): PlumblineError =>
    new PlumblineError(code, `${what}: ${said}.`, { cause: error });
  if (/SASL/.test(kinds)) return explained('kafka-login', 'Kafka refused the login');
  if (/AUTHORIZATION_FAILED/.test(kinds)) return explained('kafka-denied', 'Kafka denied access');
  if (/_TOO_LARGE/.test(kinds)) return explained('kafka-message-size', 'Kafka refused a message');
  if (/INVALID_SESSION_TIMEOUT/.test(kinds)) return explained('bad-config', 'kafka.sessionTimeout');
  if (/INVALID_(REPLICATION|PARTITIONS|TOPIC|CONFIG)|POLICY_VIOLATION/.test(kinds))
    return explained('kafka-topic', 'Kafka refused a topic');
  if (/certificate/i.test(said)) return explained('kafka-tls', 'The TLS handshake with Kafka failed');
  return explained('kafka-unreachable', `Cannot reach Kafka at ${kafka.brokers.join(', ')}`);
}
