import { randomUUID } from 'node:crypto';
import type { Batches, Context, Operator } from '../../operators/operator.ts';
import type { Retrainer } from '../../operators/retrain/retrain.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import type { EntryRow } from '../../schemas/rows.ts';
import { type OperatorName, TOPOLOGY } from '../graph.ts';
import { Intake } from '../intake.ts';
import { Meter } from '../meter.ts';
import { Repeater } from '../repeater.ts';
import { dataFolder, type Runtime, type RuntimeListener, TICK } from '../runtime.ts';
import { explain } from './client.ts';
import { Cluster } from './cluster.ts';
import { Follower } from './follower.ts';
import { PairHandler } from './pair-handler.ts';
import { RetrainStage } from './retrain-stage.ts';
import { type Connections, Stage } from './stage.ts';
import { Writer } from './writer.ts';

/** Some or all of the operators, each in its own consumer group. */
class KafkaRuntime implements Runtime {
  readonly intake: Intake;
  readonly meters = new Map<OperatorName, Meter>();
  retrainer: Retrainer | null = null;
  trouble: string | null = null;
  readonly #connections: Connections;
  readonly #listener: RuntimeListener;
  readonly #stages = new Map<OperatorName, Stage>();
  readonly #models: Follower;
  /** Cleaning what is posted here is counted with cleaning what is read from the topics. */
  readonly #cleaning = new Meter();
  readonly #repeaters: Repeater[] = [];

  constructor(connections: Connections, listener: RuntimeListener) {
    const { cluster, writer } = connections;
    const { context } = cluster;
    this.#connections = connections;
    this.#listener = listener;
    this.#models = new Follower(cluster, TOPOLOGY.score.follows);
    this.intake = new Intake(
      context,
      {
        origin: `http/${randomUUID().slice(0, 13)}`,
        firstSequence: 0,
        backlog: { records: 0, bytes: 0 },
        hashOf: (id, kind) => this.retrainer?.hashOf(id, kind),
        append: (waves) =>
          writer
            .publishOnce(waves.map(({ batches }) => batches))
            .catch((error) => Promise.reject(explain(error, context.config))),
      },
      this.#cleaning,
    );
  }

  async start(operators: readonly OperatorName[]): Promise<void> {
    const { context } = this.#connections.cluster;
    const { failed } = this.#listener;
    // First, so that a second retrainer leaves before it disturbs the other groups.
    if (operators.includes('retrain')) {
      this.retrainer = await TOPOLOGY.retrain.open(context, await dataFolder(context.config, 'store'));
      const retrain = new RetrainStage(this.retrainer, this.#connections);
      this.#stages.set('retrain', retrain.stage);
      await retrain.catchUp();
    }
    let score: Operator | undefined;
    for (const name of operators.filter((one) => one !== 'retrain')) {
      const handler = name === 'pair' ? new PairHandler(context) : await TOPOLOGY[name].open(context);
      if (name === 'score') score = handler as Operator;
      const meter = name === 'clean' ? this.#cleaning : undefined;
      this.#stages.set(name, new Stage(name, handler, this.#connections, { meter }));
    }
    const hear = async (entries: EntryRow[]): Promise<void> => {
      this.#listener.models(entries);
      const models = entryLayout.batch(entries);
      await this.#stages.get('score')?.interpose(() => (score as Operator).process({ models }));
    };
    await Promise.all([
      this.#models.catchUp().then(hear),
      ...[...this.#stages.values()].map(({ reader }) => reader.join()),
    ]);
    this.#models.follow(hear).catch(failed);
    for (const [name, stage] of this.#stages) {
      this.meters.set(name, stage.meter);
      stage.run().catch(failed);
      this.#repeaters.push(new Repeater(TICK, () => stage.reader.commit(), failed));
    }
    this.#repeaters.push(new Repeater(2 * TICK, () => this.#measureLag(), failed));
  }

  async administer(change: () => Promise<Batches>): Promise<void> {
    // A refusal, such as of an unknown id, is the caller's alone, and must not stop the stage.
    let refusal: unknown;
    await this.#stages.get('retrain')?.interpose(() =>
      change().catch((error): Batches => {
        refusal = error;
        return {};
      }),
    );
    if (refusal) throw refusal;
  }

  async close(): Promise<void> {
    const { cluster } = this.#connections;
    cluster.stopPersisting();
    await Promise.all([
      this.intake.close(),
      this.#models.close(),
      ...this.#repeaters.map((one) => one.stop()),
    ]);
    await Promise.all([...this.#stages.values()].map((stage) => stage.stop())).finally(() => cluster.close());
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

export async function openKafka(
  context: Context,
  operators: readonly OperatorName[],
  listener: RuntimeListener,
): Promise<Runtime> {
  const cluster = await Cluster.connect(context);
  let runtime: KafkaRuntime | undefined;
  try {
    runtime = new KafkaRuntime({ cluster, writer: await Writer.open(cluster) }, listener);
    await runtime.start(operators);
    return runtime;
  } catch (error) {
    await (runtime ?? cluster).close();
    throw error;
  }
}
