import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import type { Config } from '../../schemas/config/index.ts';
import type { Topic, TopicSpec } from '../../schemas/topics.ts';
import type { Topology } from '../topology.ts';
import { explain } from './client.ts';

/** By their names in Kafka. */
export type KafkaTopics = ReadonlyMap<string, TopicSpec>;

const DAY = 86_400_000;

export function topicName({ kafka }: Config, topic: Topic): string {
  return `${kafka.prefix}.${topic}`;
}

/** The Kafka topics behind one topic of the topology, which for `records` may be several. */
export function topicNames(config: Config, topic: Topic): string[] {
  return [...new Set([topicName(config, topic), ...(topic === 'records' ? config.kafka.inputs : [])])];
}

/** Every Kafka topic that the topology uses. */
export function topicsOf({ nodes, topics }: Topology, config: Config): KafkaTopics {
  const used = nodes.flatMap(({ reads, writes }) => [...reads, ...writes]);
  return new Map(used.flatMap((topic) => topicNames(config, topic).map((name) => [name, topics[topic]])));
}

function replicasOf({ kafka }: Config, brokers: number): number {
  return kafka.replicas ?? Math.min(3, brokers);
}

/** How many replicas must have a message before it is acknowledged. */
function inSyncOf(replicas: number): number {
  return Math.min(2, replicas);
}

function specify(
  config: Config,
  name: string,
  spec: TopicSpec,
  brokers: number,
): Required<Omit<ITopicConfig, 'replicaAssignment'>> {
  const { kafka } = config;
  const replicas = replicasOf(config, brokers);
  // Kafka deletes and compacts whole segments only, and by default keeps one open for a week.
  const entries = {
    'max.message.bytes': kafka.messageBytes,
    'min.insync.replicas': inSyncOf(replicas),
    'segment.ms': Math.min(kafka.retention, DAY),
    ...(spec.compacted
      ? { 'cleanup.policy': 'compact', 'segment.bytes': Math.max(64_000_000, kafka.messageBytes) }
      : { 'retention.ms': kafka.retention }),
  };
  return {
    topic: name,
    numPartitions: spec.partitioning === 'single' ? 1 : kafka.partitions,
    replicationFactor: replicas,
    configEntries: Object.entries(entries).map(([key, value]) => ({ name: key, value: String(value) })),
  };
}

/** Creates those of the topics that are missing, and returns their names. `dryRun` only asks if it may. */
export async function createTopics(
  admin: Admin,
  config: Config,
  topics: KafkaTopics,
  { dryRun = false } = {},
): Promise<string[]> {
  const existing = new Set(await admin.listTopics());
  const missing = [...topics].filter(([name]) => !existing.has(name));
  if (missing.length === 0) return [];
  const { brokers } = await admin.describeCluster();
  const specified = missing.map(([name, spec]) => specify(config, name, spec, brokers.length));
  // kafkajs gives up on leaders if a KRaft broker has not heard of the topic yet; later calls retry by themselves.
  const options = { validateOnly: dryRun, waitForLeaders: false };
  await admin.createTopics({ ...options, topics: specified }).catch((error) => {
    if (explain(error, config).code !== 'kafka-topic') throw error;
    // Managed services may keep the segments' settings to themselves.
    for (const topic of specified)
      topic.configEntries = topic.configEntries.filter(({ name }) => !name.startsWith('segment.'));
    return admin.createTopics({ ...options, topics: specified });
  });
  return missing.map(([name]) => name);
}

/** What is wrong with the settings of the topics, apart from other teams' inputs. */
export async function topicFaults(admin: Admin, config: Config, topics: KafkaTopics): Promise<string[]> {
  const existing = new Set(await admin.listTopics());
  const written = new Map(
    [...topics].filter(
      ([name]) =>
        existing.has(name) && (name === topicName(config, 'records') || !config.kafka.inputs.includes(name)),
    ),
  );
  if (written.size === 0) return [];
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: [...written.keys()].map((name) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name })),
  });
  const { brokers } = await admin.describeCluster();
  const { topics: all } = await admin.fetchTopicMetadata();
  const replicas = new Map(all.map(({ name, partitions }) => [name, partitions[0]?.replicas.length]));
  return resources.flatMap(({ resourceName: name, configEntries }) => {
    const settings = new Map(configEntries.map(({ configName, configValue }) => [configName, configValue]));
    const spec = written.get(name) as TopicSpec;
    const [policy, bytes] = [settings.get('cleanup.policy'), Number(settings.get('max.message.bytes'))];
    const wanted = spec.compacted ? 'compact' : 'delete';
    const faults =
      policy === wanted || spec.message === 'record'
        ? []
        : [`${name} has cleanup.policy ${policy}, not ${wanted}`];
    if (bytes < config.kafka.messageBytes && spec.large)
      faults.push(`${name} has max.message.bytes ${bytes}, less than kafka.messageBytes`);
    const [copies, inSync] = [replicas.get(name) ?? 0, Number(settings.get('min.insync.replicas'))];
    if (copies < inSyncOf(replicasOf(config, brokers.length)))
      faults.push(`${name} has one replica, so a lost broker loses its messages`);
    else if (inSync < inSyncOf(copies) || inSync > copies)
      faults.push(
        `${name} has min.insync.replicas ${inSync} with ${copies} replicas, not ${inSyncOf(copies)}`,
      );
    return faults;
  });
}
