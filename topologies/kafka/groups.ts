// What the consumer groups hold besides offsets: who owns a node, its members' metrics, and a commit's topic.
import kafkajs, {
  type Admin,
  type GroupMemberAssignment,
  type GroupState,
  type PartitionAssigner,
} from 'kafkajs';
import type { Config } from '../../schemas/config/index.ts';
import type { MetricId } from '../../schemas/rows.ts';
import type { Node } from '../topology.ts';
import type { Cluster } from './cluster.ts';
import { streamName } from './metadata.ts';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

export interface Commit {
  /** Where a new owner starts to read. */
  resume: number;
  /** How far the results were passed on. A node with state per partition resumes earlier. */
  processed: number;
}

export function groupOf({ kafka }: Config, { name }: Node): string {
  return `${kafka.prefix}.${name}`;
}

/** By stream. A process that had not yet noticed a topic's replacement may have committed to the new one: that is left out. */
export async function commitsOf({ admin, topics }: Cluster, groupId: string): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  for (const { topic, partitions } of await admin.fetchOffsets({ groupId })) {
    for (const { partition, offset, metadata } of partitions) {
      const [processed, id] = (metadata || offset).split(' ');
      if (Number(offset) >= 0 && (!id || id === topics.get(topic)?.id))
        commits.set(streamName(topic, partition), { resume: Number(offset), processed: Number(processed) });
    }
  }
  return commits;
}

function versionsOf(metrics: readonly MetricId[]): string[] {
  return metrics.map(({ name, version }) => `${name}\t${version}`);
}

/**
 * Each member announces its metrics. With `isOwner`, every partition goes to one member, by preference the one that
 * has them already. The broker drops a dead member before it asks, so that is a lock which a crash cannot leave stuck.
 */
export function assignerFor(metrics: readonly MetricId[], isOwner?: () => boolean): PartitionAssigner {
  return (options) => {
    const roundRobin = kafkajs.PartitionAssigners.roundRobin(options);
    const [name, version] = [isOwner ? 'SoleOwner' : roundRobin.name, 0];
    return {
      name,
      version,
      protocol({ topics }): GroupState {
        const announced = Buffer.from(versionsOf(metrics).join('\n'));
        const userData = Buffer.concat([Buffer.of(isOwner?.() ? 1 : 0), announced]);
        return { name, metadata: MemberMetadata.encode({ version, topics, userData }) };
      },
      async assign({ members, topics }): Promise<GroupMemberAssignment[]> {
        if (!isOwner) return roundRobin.assign({ members, topics });
        const owner =
          members.find((one) => MemberMetadata.decode(one.memberMetadata)?.userData[0]) ?? members[0];
        const idle = members.filter((one) => one !== owner);
        const memberAssignment = MemberAssignment.encode({ version, assignment: {}, userData: Buffer.of() });
        return [
          ...(await roundRobin.assign({ members: [owner], topics })),
          ...idle.map(({ memberId }) => ({ memberId, memberAssignment })),
        ];
      },
    };
  };
}

/** The nodes that are running with other metrics than these, each with the names that differ. */
export async function metricMismatches(
  admin: Admin,
  config: Config,
  nodes: readonly Node[],
  metrics: readonly MetricId[],
): Promise<Record<string, string[]>> {
  const ours = versionsOf(metrics);
  const { groups } = await admin.describeGroups(nodes.map((node) => groupOf(config, node)));
  const mismatches = nodes.map((node): [string, string[]] => {
    const members = groups.find(({ groupId }) => groupId === groupOf(config, node))?.members ?? [];
    const differing = members.flatMap(({ memberMetadata }) => {
      // A member announces nothing while its group rebalances.
      const announced = memberMetadata.length > 0 && MemberMetadata.decode(memberMetadata)?.userData;
      if (!announced || announced.length <= 1) return [];
      const theirs = announced.subarray(1).toString().split('\n');
      return [...ours, ...theirs].filter((one) => ours.includes(one) !== theirs.includes(one));
    });
    return [node.name, [...new Set(differing.map((one) => one.split('\t')[0]))].sort()];
  });
  return Object.fromEntries(mismatches.filter(([, names]) => names.length > 0));
}

export function describeMismatches(mismatches: Record<string, string[]>): string {
  const parts = Object.entries(mismatches).map(([node, names]) => `${node} differs in ${names.join(', ')}`);
  return `Running processes have other metric settings than this one: ${parts.join('; ')}.`;
}
