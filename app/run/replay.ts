import { tmpdir } from 'node:os';
import { rejectionsIn } from '../../operators/events.ts';
import type { Context } from '../../operators/operator.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { RawRow, RejectedRow } from '../../schemas/rows.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import type { Pipeline } from '../../topologies/embedded/pipeline.ts';
import { type ReplayOptions, replay } from '../../topologies/embedded/replay.ts';

interface Options extends ReplayOptions {
  /** Holds the temporary stores. */
  folder?: string;
  /** Called at the end, even if no record was usable. */
  save?(summary: Summary, pipeline: Pipeline): Promise<void>;
}

/** Replays rows and hands the outcome to `use`. Throws if the input has no usable record. */
export function replayUsable<T>(
  context: Context,
  rows: AsyncIterable<RawRow[]>,
  { folder = tmpdir(), save, ...options }: Options,
  use: (summary: Summary, pipeline: Pipeline, firstRejection?: RejectedRow) => T | Promise<T>,
): Promise<T> {
  let first: RejectedRow | undefined;
  const events: ReplayOptions['events'] = (all) => {
    first ??= rejectionsIn(all)[0];
    options.events?.(all);
  };
  return replay(context, folder, rows, { ...options, events }, async (pipeline) => {
    const summary = await pipeline.query('summary');
    await save?.(summary, pipeline);
    const { accepted, rejected } = summary.records;
    if (accepted > 0) return use(summary, pipeline, first);
    const cause = first
      ? `${rejected === 1 ? 'Its one record was' : `All ${rejected} were`} rejected; ${first.origin}, line ${first.line}: ${first.reason}`
      : 'It is empty.';
    throw new PlumblineError('no-usable-record', `The input has no usable record. ${cause}`);
  });
}
