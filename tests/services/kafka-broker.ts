// A real Apache Kafka broker, one KRaft node on loopback. `npm run kafka` runs this file; tests import it.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';

const run = promisify(execFile);

const VERSION = '4.1.0';
const CACHE = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
export const JARS = process.env.KAFKA_JARS ?? join(CACHE, 'plumbline', `kafka-${VERSION}`);

// The optimising compiler would take more CPU than a short-lived broker ever wins back.
const JAVA = ['-Xmx384m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>plumbline</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${VERSION}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>`;

export async function fetchJars(): Promise<void> {
  if (existsSync(JARS)) return;
  console.error(`Fetching Apache Kafka ${VERSION} with Maven into ${JARS}`);
  mkdirSync(dirname(JARS), { recursive: true });
  const cwd = mkdtempSync(`${JARS}-`);
  try {
    writeFileSync(join(cwd, 'pom.xml'), POM);
    await run('mvn', ['-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=jars'], { cwd });
    renameSync(join(cwd, 'jars'), JARS);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface BrokerOptions {
  port?: number;
  /** Further listeners, by security protocol, such as `{ SASL_SSL: 9094 }`. */
  listeners?: Record<string, number>;
  properties?: Record<string, string | number>;
  /** Further arguments for formatting the log folder, such as SCRAM users. */
  format?: string[];
  /** A folder of further classes, such as a policy. */
  classes?: string;
  clusterId?: string;
}

export interface Broker {
  address: string;
  /** Ends the process with SIGKILL and keeps its logs. */
  kill(): Promise<void>;
  start(): Promise<void>;
  /** Ends the process and deletes its logs. */
  remove(): Promise<void>;
}

function propertiesOf(folder: string, port: number, controller: number, options: BrokerOptions): string {
  const listeners = Object.entries({ PLAINTEXT: port, ...options.listeners });
  const addresses = listeners.map(([protocol, number]) => `${protocol}://127.0.0.1:${number}`).join();
  const protocols = listeners.map(([protocol]) => `${protocol}:${protocol}`).join();
  const properties = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'log.dirs': join(folder, 'logs'),
    listeners: `${addresses},CONTROLLER://127.0.0.1:${controller}`,
    'advertised.listeners': addresses,
    'listener.security.protocol.map': `${protocols},CONTROLLER:PLAINTEXT`,
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@127.0.0.1:${controller}`,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 8_000_000,
    ...options.properties,
  };
  return Object.entries(properties)
    .map(([key, value]) => `${key}=${value}\n`)
    .join('');
}

function started(java: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let tail = '';
    java.stderr?.on('data', (chunk) => {
      tail += chunk;
      if (tail.includes('Kafka Server started')) resolve();
      tail = tail.slice(-4000);
    });
    java.on('error', reject).on('exit', () => reject(new Error(`The broker did not start:\n${tail}`)));
  });
}

function newClusterId(): string {
  return randomBytes(11).toString('hex');
}

export async function startBroker(options: BrokerOptions = {}): Promise<Broker> {
  const folder = mkdtempSync(join(tmpdir(), 'plumbline-kafka-'));
  const file = join(folder, 'server.properties');
  const port = options.port || (await freePort());
  writeFileSync(file, propertiesOf(folder, port, await freePort(), options));
  const format = ['format', '-t', options.clusterId ?? newClusterId(), '-c', file, ...(options.format ?? [])];
  const flags = [...JAVA, '-cp', [join(JARS, '*'), options.classes ?? []].flat().join(delimiter)];
  await run('java', [...flags, 'kafka.tools.StorageTool', ...format]);

  let java: ChildProcess;
  process.once('exit', () => java.kill('SIGKILL'));
  const broker: Broker = {
    address: `127.0.0.1:${port}`,
    start() {
      java = spawn('java', [...flags, 'kafka.Kafka', file], { stdio: ['ignore', 'ignore', 'pipe'] });
      return started(java);
    },
    async kill() {
      if (java.kill('SIGKILL')) await once(java, 'exit');
    },
    async remove() {
      await broker.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await broker.start();
  return broker;
}

/** Three brokers. The first is also the controller, so kill one of the others. */
export async function startCluster(): Promise<Broker[]> {
  const clusterId = newClusterId();
  const ports = await Promise.all([0, 1, 2, 3].map(freePort));
  const controller = `127.0.0.1:${ports[3]}`;
  return Promise.all(
    ports.slice(0, 3).map((port, i) => {
      const properties = {
        'node.id': i + 1,
        'process.roles': i === 0 ? 'broker,controller' : 'broker',
        listeners: `PLAINTEXT://127.0.0.1:${port}${i === 0 ? `,CONTROLLER://${controller}` : ''}`,
        'controller.quorum.voters': `1@${controller}`,
        'offsets.topic.replication.factor': 3,
        'broker.heartbeat.interval.ms': 500,
        'broker.session.timeout.ms': 4000,
      };
      return startBroker({ port, clusterId, properties });
    }),
  );
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { port: { type: 'string', default: '9092' }, fetch: { type: 'boolean' } },
  });
  await fetchJars();
  if (values.fetch) return;
  const broker = await startBroker({ port: Number(values.port) });
  console.log(broker.address);
  console.error(`Apache Kafka ${VERSION} is running. Ctrl-C stops it and deletes its topics.`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, broker.remove);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await main().catch((error) => {
    const missing = error.code === 'ENOENT' ? 'The broker needs Java 17 or later, and Maven. ' : '';
    console.error(`${missing}${error.message}${error.stdout ?? ''}`);
    process.exitCode = 1;
  });
}
