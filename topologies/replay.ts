import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../operators/operator.ts';
import { rawLayout } from '../schemas/arrow/layouts.ts';
import type { RawRow } from '../schemas/rows.ts';
import { type Listener, openPipeline, type Pipeline } from './pipeline.ts';

/** The retrainer may refit only after each so many records, so that the batch size cannot move a model swap. */
const CHECKPOINT = 500;

export interface ReplayOptions extends Listener {
  /** False leaves the starter model scoring throughout, and the windows unanalysed. */
  refit?: boolean;
  /** Called with the number of records that have come through so far. */
  passed?(records: number): void;
  /** Called when the input has ended and the last refit begins. */
  finishing?(): void;
}

export async function feed(
  pipeline: Pipeline,
  { config }: Context,
  input: AsyncIterable<RawRow[]>,
  { refit = true, passed }: ReplayOptions,
): Promise<void> {
  const underWay: Promise<unknown>[] = [];
  let rows: RawRow[] = [];
  let bytes = 0;
  let count = 0;
  const send = (): void => {
    const through = count;
    const wave = [pipeline.push({ records: rawLayout.batch(rows) }).then(() => passed?.(through))];
    if (refit && count % CHECKPOINT === 0) wave.push(pipeline.tick());
    const done = Promise.all(wave);
    // A failure is thrown when its wave's turn comes to be awaited.
    done.catch(() => undefined);
    underWay.push(done);
    [rows, bytes] = [[], 0];
  };
  for await (const chunk of input) {
    for (const row of chunk) {
      rows.push(row);
      bytes += row.json.length;
      count += 1;
      if (rows.length < config.batch.rows && bytes < config.batch.bytes && count % CHECKPOINT !== 0) continue;
      send();
      if (underWay.length > 2 * config.workers + 2) await underWay.shift();
    }
  }
  if (rows.length > 0) send();
  await Promise.all(underWay);
}

/** Sends rows through the topology on a temporary store inside `folder`, then hands the pipeline to `use`. */
export async function replay<T>(
  context: Context,
  folder: string,
  rows: AsyncIterable<RawRow[]>,
  options: ReplayOptions,
  use: (pipeline: Pipeline) => T | Promise<T>,
): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const store = mkdtempSync(join(folder, '.plumbline-store-'));
  const remove = (): void => rmSync(store, { recursive: true, force: true });
  process.once('exit', remove);
  try {
    const pipeline = await openPipeline(context, store, options);
    try {
      await feed(pipeline, context, rows, options);
      options.finishing?.();
      if (options.refit !== false) await pipeline.finish();
      return await use(pipeline);
    } finally {
      await pipeline.close();
    }
  } finally {
    process.off('exit', remove);
    remove();
  }
}
