import kafkajs, { type GroupMemberAssignment, type GroupState, type PartitionAssigner } from 'kafkajs';
import type { Batches } from '../../operators/operator.ts';
import type { Retrainer } from '../../operators/retrain/retrain.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { TOPOLOGY } from '../graph.ts';
import type { Cluster } from './cluster.ts';
import { Follower } from './follower.ts';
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

async function readWhole(cluster: Cluster, topic: 'state' | 'models'): Promise<Batches> {
  const follower = new Follower(cluster, topic);
  try {
    return { [topic]: entryLayout.batch(await follower.catchUp()) };
  } finally {
    await follower.close();
  }
}

/** The one retrainer. It reads from where its store says, not from the group's offsets. */
export class RetrainStage {
  readonly stage: Stage;
  readonly #retrainer: Retrainer;
  readonly #connections: Connections;
  #isOwner = false;

  constructor(retrainer: Retrainer, connections: Connections) {
    this.#retrainer = retrainer;
    this.#connections = connections;
    const handler: Handler = {
      process: async (input, offsets, work) => {
        for (const [i, { stream, messages }] of work.entries()) {
          const before = work.slice(0, i).findLast((earlier) => earlier.stream === stream);
          await this.#arriveAt(stream, Number(messages[0].offset), before && offsetAfter(before.messages));
        }
        return retrainer.process(input, offsets);
      },
      tick: () => retrainer.tick(),
      close: () => retrainer.close(),
    };
    this.stage = new Stage('retrain', handler, connections, {
      assigner: soleOwner(() => this.#isOwner),
      positions: retrainer.offsets(),
      assigned: (claims) => {
        this.#isOwner = claims.length > 0;
        const { prefix } = connections.cluster.context.config.kafka;
        if (!this.#isOwner)
          throw new PlumblineError('second-retrainer', `A retrainer already runs on ${prefix}.`);
      },
    });
  }

  /** Joins the group, or is refused, and brings the store and the compacted topics level with each other. */
  async catchUp(): Promise<void> {
    const { cluster, writer } = this.#connections;
    await this.stage.reader.join();
    const inputs = TOPOLOGY.retrain.reads.map((topic) => topicName(cluster.context.config, topic));
    const marks = await cluster.persist(() => cluster.watermarks(inputs));
    for (const [stream, offset] of this.#retrainer.offsets()) {
      if (offset > (marks.get(stream)?.high ?? -1))
        throw new PlumblineError(
          'store-ahead',
          `The store has read ${stream} to ${offset}, which Kafka lacks.`,
        );
    }
    const [state, models] = await Promise.all([readWhole(cluster, 'state'), readWhole(cluster, 'models')]);
    await this.#retrainer.restore({ ...state, ...models });
    for (const [stream, { low }] of marks) await this.#arriveAt(stream, low);
    await writer.publish(this.#retrainer.announce());
  }

  /** Our topics have no holes but those that retention makes. */
  async #arriveAt(
    stream: string,
    to: number,
    from = this.#retrainer.offsets().get(stream) ?? 0,
  ): Promise<void> {
    if (to <= from) return;
    const gap = { stream, from, to };
    this.#connections.cluster.context.log.warn(gap, 'retention removed input that the store never had');
    await this.#retrainer.recordGap(gap);
  }
}
