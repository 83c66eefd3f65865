import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ConnectionOptions } from 'node:tls';
import kafkajs, { type Kafka, type KafkaConfig, type Producer, type SASLOptions } from 'kafkajs';
import type { Config } from '../../schemas/config/index.ts';
import { type ErrorCode, hasErrorCode, messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import { registerCodecs } from './codecs.ts';
import { oauthBearer } from './oauth.ts';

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

function saslOptions(sasl: Config['kafka']['sasl']): KafkaConfig['sasl'] {
  const { mechanism, username, password, tokenEndpoint } = sasl;
  if ((mechanism === 'oauthbearer') !== (tokenEndpoint !== undefined))
    throw new PlumblineError(
      'bad-config',
      'kafka.sasl.tokenEndpoint and the mechanism oauthbearer need each other.',
    );
  if (mechanism === 'oauthbearer' && username && password) return oauthBearer(sasl);
  if (mechanism && username && password) return { mechanism, username, password } as SASLOptions;
  if (!mechanism && !username && !password) return undefined;
  throw new PlumblineError('bad-config', 'kafka.sasl needs a mechanism, a username and a password.');
}

/** `discovered` may grow. A new connection also tries those brokers, since the configured ones may be down. */
export function createClient({ kafka }: Config, discovered: readonly string[] = []): Kafka {
  if (kafka.brokers.length === 0) throw new PlumblineError('usage', 'Name the brokers with --kafka.');
  return new kafkajs.Kafka({
    clientId: kafka.prefix,
    brokers: () => [...new Set([...kafka.brokers, ...discovered])],
    ssl: tlsOptions(kafka.tls),
    sasl: saslOptions(kafka.sasl),
    connectionTimeout: 5000,
    // A few seconds of retries. Whoever can afford to wait longer tries again, and says so in the log.
    retry: { initialRetryTime: 100, maxRetryTime: 1000, retries: 5 },
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

export async function connectProducer(client: Kafka): Promise<Producer> {
  const partitioner = kafkajs.Partitioners.DefaultPartitioner();
  const producer = client.producer({
    allowAutoTopicCreation: false,
    // kafkajs silently drops a message for a partition that the topic does not have, as after its replacement.
    createPartitioner: () => (to) => partitioner(to) % to.partitionMetadata.length,
    metadataMaxAge: 5000,
    // Its own retries skip a broker that has answered once, even if that has since taken over another partition.
    retry: { retries: 0 },
  });
  await producer.connect();
  return producer;
}

type Cause = Error & { type?: string; retriable?: boolean };

function* causesOf(error: unknown): Generator<Cause> {
  if (!(error instanceof Error)) return;
  yield error;
  for (const inner of (error as AggregateError).errors ?? [error.cause]) yield* causesOf(inner);
}

/** kafkajs calls these errors final, but a new attempt gets past them. */
const PASSING =
  /MEMBER_ID|GENERATION|REBALANCE|OFFSET_OUT_OF_RANGE|(BROKER|REPLICA)_NOT_AVAILABLE|FENCED_LEADER/;

function isFinal({ name, type, retriable }: Cause): boolean {
  if (/NotImplemented|DoesNotSupport|UnsupportedMagicByte/.test(name) || type === 'CORRUPT_MESSAGE')
    return true;
  return type !== undefined && retriable === false && !PASSING.test(type);
}

function classify(causes: readonly Cause[]): [code: ErrorCode, what: string] {
  const kinds = causes.map(({ name, type }) => `${name} ${type}`).join();
  if (/SASL/.test(kinds)) return ['kafka-login', 'Kafka refused the login'];
  if (/AUTHORIZATION_FAILED/.test(kinds)) return ['kafka-denied', 'Kafka denied access'];
  if (/_TOO_LARGE/.test(kinds)) return ['kafka-message-size', 'Kafka refused a message'];
  if (/INVALID_SESSION_TIMEOUT/.test(kinds)) return ['bad-config', 'kafka.sessionTimeout'];
  if (/INVALID_(REPLICATION|PARTITIONS|TOPIC|CONFIG)|POLICY_VIOLATION/.test(kinds))
    return ['kafka-topic', 'Kafka refused a topic'];
  if (/certificate/i.test(causes.at(-1)?.message ?? ''))
    return ['kafka-tls', 'The TLS handshake with Kafka failed'];
  if (causes.some(isFinal)) return ['kafka-refused', 'Kafka refused a request'];
  if (causes.some(({ type }) => type)) return ['kafka-unavailable', 'Kafka cannot serve a request just now'];
  return ['kafka-unreachable', 'Cannot reach Kafka'];
}

/** Whether the error may pass by itself. Any other needs a person. */
export function isTransient(error: unknown): boolean {
  const causes = [...causesOf(error)];
  const code = causes.find(hasErrorCode)?.code ?? classify(causes)[0];
  return code === 'kafka-unreachable' || code === 'kafka-unavailable';
}

/** Names what went wrong in kafkajs. */
export function explain(error: unknown, { kafka }: Config): PlumblineError {
  const causes = [...causesOf(error)];
  const ours = causes.find(hasErrorCode);
  if (ours) return ours;
  const [code, what] = classify(causes);
  const where = code === 'kafka-unreachable' ? ` at ${kafka.brokers.join(', ')}` : '';
  const said = messageOf(causes.at(-1) ?? error).replace(/\.$/, '');
  return new PlumblineError(code, `${what}${where}: ${said}.`, { cause: error });
}
