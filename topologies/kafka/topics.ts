import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import type { Topic } from '../../operators/operator.ts';
import type { Config } from '../../schemas/config/index.ts';
import { TOPOLOGY } from '../graph.ts';

/** The topology's topics, and the copy of the scores for other teams. */
export type KafkaTopic = Topic | 'scored-json';

const COMPACTED: readonly KafkaTopic[] = ['models', 'state'];
/** Small, and read in order by one consumer. */
const UNPARTITIONED: readonly KafkaTopic[] = [...COMPACTED, 'alerts', 'feedback', 'rejected'];
const DAY = 86_400_000;

export function topicName({ kafka }: Config, topic: KafkaTopic): string {
  return `${kafka.prefix}.${topic}`;
}

/** The Kafka topics behind one topic of the topology, which for `records` may be several. */
export function topicNames(config: Config, topic: KafkaTopic): string[] {
  return [...new Set([topicName(config, topic), ...(topic === 'records' ? config.kafka.inputs : [])])];
}

/** Every Kafka topic that this config uses, by name. */
export function topicsOf(config: Config): Map<string, KafkaTopic> {
  const topics: KafkaTopic[] = Object.values(TOPOLOGY).flatMap(({ reads, writes }) => [...reads, ...writes]);
  if (config.kafka.jsonScores) topics.push('scored-json');
  return new Map(topics.flatMap((topic) => topicNames(config, topic).map((name) => [name, topic])));
}

function specify({ kafka }: Config, name: string, topic: KafkaTopic, brokers: number): ITopicConfig {
  // Kafka deletes and compacts whole segments only, and by default keeps one open for a week.
  const entries = {
    'max.message.bytes': kafka.messageBytes,
    'segment.ms': Math.min(kafka.retention, DAY),
    ...(COMPACTED.includes(topic)
      ? { 'cleanup.policy': 'compact', 'segment.bytes': Math.max(64_000_000, kafka.messageBytes) }
      : { 'retention.ms': kafka.retention }),
  };
  return {
    topic: name,
    numPartitions: UNPARTITIONED.includes(topic) ? 1 : kafka.partitions,
    replicationFactor: kafka.replicas ?? Math.min(3, brokers),
    configEntries: Object.entries(entries).map(([key, value]) => ({ name: key, value: String(value) })),
  };
}

/** Creates those of the topics that are missing, and returns their names. `dryRun` only asks if it may. */
export async function createTopics(
  admin: Admin,
  config: Config,
  { topics = topicsOf(config), dryRun = false } = {},
): Promise<string[]> {
  const existing = new Set(await admin.listTopics());
  const missing = [...topics].filter(([name]) => !existing.has(name));
  if (missing.length === 0) return [];
  const { brokers } = await admin.describeCluster();
  await admin.createTopics({
    topics: missing.map(([name, topic]) => specify(config, name, topic, brokers.length)),
    validateOnly: dryRun,
    // kafkajs gives up if a KRaft broker has not heard of the topic yet; later calls retry by themselves.
    waitForLeaders: false,
  });
  return missing.map(([name]) => name);
}

/** What is wrong with the settings of topics that someone else created. */
export async function topicFaults(admin: Admin, config: Config): Promise<string[]> {
  const existing = new Set(await admin.listTopics());
  const written = new Map(
    [...topicsOf(config)].filter(([name, topic]) => existing.has(name) && topic !== 'records'),
  );
  if (written.size === 0) return [];
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: [...written.keys()].map((name) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name })),
  });
  return resources.flatMap(({ resourceName: name, configEntries }) => {
    const settings = new Map(configEntries.map(({ configName, configValue }) => [configName, configValue]));
    const topic = written.get(name) as KafkaTopic;
    const [policy, bytes] = [settings.get('cleanup.policy'), Number(settings.get('max.message.bytes'))];
    const wanted = COMPACTED.includes(topic) ? 'compact' : 'delete';
    const faults = policy === wanted ? [] : [`${name} has cleanup.policy ${policy}, not ${wanted}`];
    if (bytes < config.kafka.messageBytes && (topic === 'models' || topic === 'cleaned'))
      faults.push(`${name} has max.message.bytes ${bytes}, less than kafka.messageBytes`);
    return faults;
  });
}
