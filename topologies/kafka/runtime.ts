import { randomUUID } from 'node:crypto';
import type { Command } from '../../operators/events.ts';
import type { Context, Streams } from '../../operators/operator.ts';
import type { EntryRow } from '../../schemas/rows.ts';
import type { Topic } from '../../schemas/topics.ts';
import { backUp } from '../backup.ts';
import { Intake, type Sink } from '../intake.ts';
import { Meter } from '../meter.ts';
import { Repeater } from '../repeater.ts';
import { openStores, type Runtime, type RuntimeListener, TICK } from '../runtime.ts';
import { queryAmong, recipientsOf, Task, toBatches } from '../task.ts';
import type { Node, Topology } from '../topology.ts';
import { explain } from './client.ts';
import { Cluster } from './cluster.ts';
import { Follower } from './follower.ts';
import { handlerOf, PartitionHandler } from './handlers.ts';
import { SingleStage } from './single-stage.ts';
import { type Connections, Stage } from './stage.ts';
import { Writer } from './writer.ts';

/** Some or all of a topology's nodes, each in its own consumer group. */
class KafkaRuntime implements Runtime {
  intake!: Intake;
  readonly meters = new Map<string, Meter>();
  trouble: string | null = null;
  readonly #connections: Connections;
  readonly #listener: RuntimeListener;
  readonly #tasks: Task[] = [];
  readonly #stages = new Map<Node, Stage>();
  readonly #followers: Follower[] = [];
  readonly #repeaters: Repeater[] = [];
  #stores: Awaited<ReturnType<typeof openStores>> | undefined;
  readonly query = queryAmong(this.#tasks);

  constructor(connections: Connections, listener: RuntimeListener) {
    this.#connections = connections;
    this.#listener = listener;
  }

  async start(nodes: readonly Node[]): Promise<void> {
    const { failed, follows } = this.#listener;
    const isSingle = ({ state }: Node): boolean => state?.scope === 'single';
    // These first, so that a second copy of one leaves before it disturbs the other groups.
    for (const node of nodes.filter(isSingle)) await this.#openSingle(node);
    for (const node of nodes.filter((one) => !isSingle(one))) await this.#open(node);
    await this.#openIntake();
    const followed = new Set([...follows, ...nodes.flatMap((node) => node.follows ?? [])]);
    await Promise.all([
      ...[...followed].map((topic) => this.#follow(topic)),
      ...[...this.#stages.values()].map(({ reader }) => reader.join()),
    ]);
    for (const [{ name }, stage] of this.#stages) {
      this.meters.set(name, stage.meter);
      stage.run().catch(failed);
      this.#repeaters.push(new Repeater(TICK, () => stage.reader.commit(), failed));
    }
    this.#repeaters.push(new Repeater(2 * TICK, () => this.#measureLag(), failed));
  }

  /** A command that fails has changed nothing, and does not stop its stage. */
  async command(command: Command): Promise<void> {
    for (const task of await recipientsOf(command, this.#tasks)) {
      let failure: unknown;
      const undone = (error: unknown): Streams => {
        failure = error;
        return {};
      };
      await this.#stages
        .get(task.node)
        ?.betweenBatches(async () => [[await task.process({ events: [command] }).catch(undone)]]);
      if (failure) throw failure;
    }
  }

  backUp(): ReturnType<Runtime['backUp']> {
    return backUp(this.#connections.cluster.context.config, this.#tasks, () => []);
  }

  async close(): Promise<void> {
    const { cluster } = this.#connections;
    cluster.stopRetrying();
    await Promise.all([
      this.intake?.close(),
      ...this.#followers.map((follower) => follower.close()),
      ...this.#repeaters.map((repeater) => repeater.stop()),
    ]);
    await Promise.all([...this.#stages.values()].map((stage) => stage.stop())).finally(() => cluster.close());
    this.#stores?.unlock();
  }

  async #openSingle(node: Node): Promise<void> {
    const { topology, context } = this.#connections.cluster;
    this.#stores ??= await openStores(topology, context);
    const task = new Task(node, context, this.#stores.folder);
    const single = new SingleStage(task, this.#connections);
    this.#stages.set(node, single.stage);
    await single.start();
    this.#tasks.push(task);
  }

  async #open(node: Node): Promise<void> {
    const { cluster, writer } = this.#connections;
    const task = node.state ? null : new Task(node, cluster.context);
    const handler = task ? handlerOf(task) : new PartitionHandler(node, cluster.context);
    this.#stages.set(node, new Stage(node, handler, this.#connections));
    if (!task) return;
    await writer.publish(await task.start());
    this.#tasks.push(task);
  }

  /** Every process takes records over HTTP, with a copy of the first node. Its work is counted with that node's. */
  async #openIntake(): Promise<void> {
    const { cluster, writer } = this.#connections;
    const [source] = cluster.topology.nodes;
    const task = new Task(source, cluster.context);
    await task.start();
    const sink: Sink = {
      origin: `http/${randomUUID().slice(0, 13)}`,
      firstSequence: 0,
      backlog: { records: 0, bytes: 0 },
      hashes: async (keys) =>
        this.#tasks.some((one) => one.answers('hashes')) ? this.query('hashes', keys) : [],
      append: (parts) =>
        writer
          .publishOnce(parts.map(({ batches }) => batches))
          .catch((error) => Promise.reject(explain(error, cluster.context.config))),
    };
    this.intake = new Intake(cluster.context, task, sink, this.#stages.get(source)?.meter ?? new Meter());
  }

  /** Resolves once the topic's followers have all that it holds. */
  async #follow(topic: Topic): Promise<void> {
    const follower = new Follower(this.#connections.cluster, topic);
    this.#followers.push(follower);
    const deliver = async (rows: EntryRow[]): Promise<void> => {
      const entries = toBatches({ [topic]: rows });
      if (this.#listener.follows.includes(topic)) this.#listener.changed(entries);
      const stages = [...this.#stages.values()].filter(({ node }) => node.follows?.includes(topic));
      await Promise.all(
        stages.map((stage) => stage.betweenBatches(() => stage.handler.follow(entries).then(() => []))),
      );
    };
    await deliver(await follower.catchUp());
    follower.follow(deliver).catch(this.#listener.failed);
  }

  /** In the background, so that a scrape never waits for a broker. It also tells if they are there. */
  async #measureLag(): Promise<void> {
    try {
      for (const { meter, reader } of this.#stages.values()) meter.lag = await reader.lag();
      this.trouble = null;
    } catch (error) {
      this.trouble = explain(error, this.#connections.cluster.context.config).code;
    }
  }
}

/** Runs the given `nodes` of the topology. */
export async function openKafka(
  topology: Topology,
  nodes: readonly Node[],
  context: Context,
  listener: RuntimeListener,
): Promise<Runtime> {
  const cluster = await Cluster.connect(topology, context);
  let runtime: KafkaRuntime | undefined;
  try {
    runtime = new KafkaRuntime({ cluster, writer: await Writer.open(cluster) }, listener);
    await runtime.start(nodes);
    return runtime;
  } catch (error) {
    await (runtime ?? cluster).close();
    throw error;
  }
}
