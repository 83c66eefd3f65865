import type { RecordBatch } from 'apache-arrow';
import type { Batches, Context, Offsets, Operator, Topic } from '../operators/operator.ts';
import type { PairOperator } from '../operators/pair/pair.ts';
import type { Admitted, Retrainer } from '../operators/retrain/retrain.ts';
import { rejectedLayout } from '../schemas/arrow/layouts.ts';
import { type Node, OPERATOR_NAMES, type OperatorName, TOPOLOGY } from './graph.ts';
import { Meter } from './meter.ts';

export interface Listener {
  admitted?: Admitted;
  /** Every batch of `models`, `state` and `alerts`, starting with what the store already held. */
  published?(batches: Batches): void | Promise<void>;
}

interface Stage {
  node: Node;
  operator: Operator;
  meter: Meter;
  /** Settles when the last wave so far has left this stage. */
  tail: Promise<unknown>;
}

function joinRejections(x: RecordBatch | undefined, y: RecordBatch | undefined): RecordBatch | undefined {
  return x && y ? rejectedLayout.batch([...rejectedLayout.rows(x), ...rejectedLayout.rows(y)]) : (x ?? y);
}

/**
 * The topology in one process. Input moves through it in waves: each operator takes its share of one
 * wave at a time and in order, so several waves are under way at once and none overtakes another.
 */
export class Pipeline {
  readonly retrainer: Retrainer;
  readonly meters: ReadonlyMap<OperatorName, Meter>;
  readonly #stages: Record<OperatorName, Stage>;
  readonly #listener: Listener;

  constructor(operators: Record<OperatorName, Operator>, listener: Listener) {
    const stages = OPERATOR_NAMES.map((name): [OperatorName, Stage] => [
      name,
      { node: TOPOLOGY[name], operator: operators[name], meter: new Meter(), tail: Promise.resolve() },
    ]);
    this.#stages = Object.fromEntries(stages) as Record<OperatorName, Stage>;
    this.#listener = listener;
    this.meters = new Map(stages.map(([name, { meter }]) => [name, meter]));
    this.retrainer = operators.retrain as Retrainer;
    this.retrainer.onAdmitted = listener.admitted;
  }

  /**
   * Resolves once the store has the wave, and `offsets` with it. The caller bounds how many waves are
   * under way. After one fails, so does every later one.
   */
  async push(batches: Batches, offsets?: Offsets): Promise<void> {
    let wave = Promise.resolve(batches);
    for (const name of OPERATOR_NAMES) {
      const stage = this.#stages[name];
      wave = this.#pass(stage, wave, stage.tail, name === 'retrain' ? offsets : undefined);
      stage.tail = wave;
    }
    const { state, alerts } = await wave;
    if (state || alerts) await this.#listener.published?.({ state, alerts });
  }

  /** Lets the retrainer act after all the waves so far. Later waves are scored by any model that it promotes. */
  tick(): Promise<void> {
    return this.command((retrainer) => retrainer.tick());
  }

  /** Ends a replay with a thorough refit. */
  finish(): Promise<void> {
    return this.command((retrainer) => retrainer.finish());
  }

  /** Runs one of the retrainer's commands between two waves, and delivers what it publishes. */
  async command(act: (retrainer: Retrainer) => Batches | Promise<Batches>): Promise<void> {
    const { score, retrain } = this.#stages;
    const before = retrain.tail;
    const done = before.then(async () => {
      const output = await act(this.retrainer);
      if (output.models) await score.operator.process({ models: output.models });
      await this.#listener.published?.(output);
    });
    // A refused command, such as a pin of an unknown model, must not stop the pipeline.
    const settled = done.catch(() => before);
    settled.catch(() => undefined);
    score.tail = settled;
    retrain.tail = settled;
    await done;
  }

  async close(): Promise<void> {
    const stages = Object.values(this.#stages);
    await Promise.allSettled(stages.map(({ tail }) => tail));
    await Promise.all(stages.map(({ operator }) => operator.close()));
  }

  async #pass(
    stage: Stage,
    wave: Promise<Batches>,
    before: Promise<unknown>,
    offsets?: Offsets,
  ): Promise<Batches> {
    const { node, operator, meter } = stage;
    const rest = { ...(await wave) };
    const input: Batches = {};
    for (const topic of node.reads.filter((read: Topic) => rest[read] !== undefined)) {
      input[topic] = rest[topic];
      delete rest[topic];
    }
    if (!node.concurrent) await before;
    const idle = Object.keys(input).length === 0 && offsets === undefined;
    const output = idle ? {} : await meter.measure(input, () => operator.process(input, offsets));
    await before;
    return { ...rest, ...output, rejected: joinRejections(rest.rejected, output.rejected) };
  }
}

export async function openPipeline(
  context: Context,
  store: string,
  listener: Listener = {},
): Promise<Pipeline> {
  const opened = await Promise.allSettled(OPERATOR_NAMES.map((name) => TOPOLOGY[name].open(context, store)));
  const operators: Operator[] = opened.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );
  const failure = opened.find((result) => result.status === 'rejected');
  if (failure) {
    await Promise.allSettled(operators.map((operator) => operator.close()));
    throw failure.reason;
  }
  const named = Object.fromEntries(OPERATOR_NAMES.map((name, i) => [name, operators[i]])) as Record<
    OperatorName,
    Operator
  >;
  const pipeline = new Pipeline(named, listener);
  (named.pair as PairOperator).resume(pipeline.retrainer.waitingOutputs());
  await pipeline.command((retrainer) => retrainer.announce());
  return pipeline;
}
