import kafkajs, { type GroupMemberAssignment, type GroupState, type PartitionAssigner } from 'kafkajs';
import type { Changelog } from '../../lib/state/state-store.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Task } from '../task.ts';
import { Follower } from './follower.ts';
import { handlerOf } from './handlers.ts';
import { offsetAfter } from './messages.ts';
import { type Connections, type Handler, Stage } from './stage.ts';
import { topicName } from './topics.ts';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

/**
 * Gives every partition to one member, and prefers the one that has them already. The broker drops a dead
 * member before it asks, so the group is a lock that a crash cannot leave stuck.
 */
function soleOwner(isOwner: () => boolean): PartitionAssigner {
  const [name, version] = ['SoleOwner', 0];
  return ({ cluster }) => ({
    name,
    version,
    protocol({ topics }): GroupState {
      const userData = Buffer.from([Number(isOwner())]);
      return { name, metadata: MemberMetadata.encode({ version, topics, userData }) };
    },
    async assign({ members, topics }): Promise<GroupMemberAssignment[]> {
      const owner =
        members.find((one) => MemberMetadata.decode(one.memberMetadata)?.userData[0]) ?? members[0];
      const partitionsOf = (topic: string): number[] =>
        cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => partitionId);
      const all = Object.fromEntries(topics.map((topic) => [topic, partitionsOf(topic)]));
      return members.map(({ memberId }) => {
        const assignment = memberId === owner.memberId ? all : {};
        return {
          memberId,
          memberAssignment: MemberAssignment.encode({ version, assignment, userData: Buffer.of() }),
        };
      });
    },
  });
}

/** The one copy of a node with `single` state. It reads from where its store says, not from the group's offsets. */
export class SingleStage {
  readonly stage: Stage;
  readonly #task: Task;
  readonly #connections: Connections;
  #isOwner = false;

  constructor(task: Task, connections: Connections) {
    this.#task = task;
    this.#connections = connections;
    const process: Handler['process'] = async (input, ends, work) => {
      for (const [i, { stream, messages }] of work.entries()) {
        const before = work.slice(0, i).findLast((earlier) => earlier.stream === stream);
        await this.#noteGap(stream, Number(messages[0].offset), before && offsetAfter(before.messages));
      }
      return task.process(input, ends);
    };
    this.stage = new Stage(task.node, { ...handlerOf(task), process }, connections, {
      assigner: soleOwner(() => this.#isOwner),
      positions: task.offsets(),
      assigned: (partitions) => {
        this.#isOwner = partitions.length > 0;
        const { prefix } = connections.cluster.context.config.kafka;
        if (!this.#isOwner)
          throw new PlumblineError('second-retrainer', `${task.node.name} already runs on ${prefix}.`);
      },
    });
  }

  /** Joins the group, or is refused, and brings the store and its changelog topics level with each other. */
  async start(): Promise<void> {
    const { cluster, writer } = this.#connections;
    const { reads, state } = this.#task.node;
    await this.stage.reader.join();
    const inputs = reads.map((topic) => topicName(cluster.context.config, topic));
    const ranges = await cluster.retry(() => cluster.offsetRanges(inputs));
    for (const [stream, offset] of this.#task.offsets()) {
      if (offset > (ranges.get(stream)?.high ?? -1))
        throw new PlumblineError(
          'store-ahead',
          `The store has read ${stream} to ${offset}, which Kafka lacks.`,
        );
    }
    const published: Changelog = {};
    await Promise.all(
      (state?.changelogs ?? []).map(async (topic) => {
        const follower = new Follower(cluster, topic);
        published[topic] = await follower.catchUp().finally(() => follower.close());
      }),
    );
    await writer.publish(await this.#task.start(published));
    for (const [stream, { low }] of ranges) await this.#noteGap(stream, low);
  }

  /** Our topics have no holes but those that retention makes. */
  async #noteGap(stream: string, to: number, from = this.#task.offsets().get(stream) ?? 0): Promise<void> {
    if (to <= from) return;
    const gap = { stream, from, to };
    this.#connections.cluster.context.log.warn(gap, 'retention removed input that the store never had');
    await this.#connections.writer.publish(await this.#task.process({ events: [{ type: 'gap', gap }] }));
  }
}
