import { SCORING_KEY } from '../lib/preference-model/scorers.ts';
import type { Payload } from '../operators/clean/payload.ts';
import type { Batches, Context, Operator } from '../operators/operator.ts';
import { entryLayout, measuredLayout, rawLayout, rejectedLayout } from '../schemas/arrow/layouts.ts';
import { type ErrorCode, PlumblineError } from '../schemas/errors/index.ts';
import type { EntryRow, MeasuredRow } from '../schemas/rows.ts';
import { TOPOLOGY } from './graph.ts';

/** Past this many callers, an answer would no longer be at once. */
const MOST_WAITING = 64;

/**
 * Scores one record and stores nothing. It has operators of its own, with one worker that starts on
 * first use, so that it waits behind no backlog.
 */
export class InstantScorer {
  readonly #context: Context;
  #operators: Operator[] = [];
  #scoring: EntryRow | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(context: Context) {
    this.#context = { ...context, config: { ...context.config, workers: 1 } };
  }

  /** Takes entries of the `models` topic. */
  hear(entries: readonly EntryRow[]): void {
    this.#scoring = entries.findLast(({ key }) => key === SCORING_KEY) ?? this.#scoring;
  }

  /** A record that would be rejected throws, with the rejection's code. */
  async score(record: Payload): Promise<MeasuredRow> {
    if (this.#waiting >= MOST_WAITING)
      throw new PlumblineError('overloaded', `${MOST_WAITING} records already wait for their scores.`);
    this.#waiting++;
    const result = this.#turn.then(() => this.#score(record)).finally(() => this.#waiting--);
    this.#turn = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    await this.#turn;
    for (const operator of this.#operators) await operator.close();
  }

  async #score({ json, fault }: Payload): Promise<MeasuredRow> {
    const context = this.#context;
    for (const node of [TOPOLOGY.clean, TOPOLOGY.featurize, TOPOLOGY.score].slice(this.#operators.length))
      this.#operators.push(await node.open(context));
    const [clean, featurize, score] = this.#operators;
    const position = { origin: 'http', line: 1, sequence: 0, positionId: 'unnamed' };
    const records = rawLayout.batch([{ json, fault, ...position, received: context.now() }]);
    const { cleaned } = unlessRejected(await clean.process({ records }));
    if (!cleaned) throw new PlumblineError('bad-request', 'Feedback has no text to score.');
    const { featurized } = unlessRejected(await featurize.process({ cleaned }));
    const models = entryLayout.batch(this.#scoring ? [this.#scoring] : []);
    this.#scoring = undefined;
    const { scored } = await score.process({ paired: featurized, models });
    return measuredLayout(context.metrics).rows(scored)[0];
  }
}

function unlessRejected(batches: Batches): Batches {
  const [rejection] = rejectedLayout.rows(batches.rejected);
  if (rejection) throw new PlumblineError(rejection.code as ErrorCode, rejection.reason);
  return batches;
}
