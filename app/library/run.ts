import { readPayload } from '../../operators/clean/payload.ts';
import type { Config, Settings } from '../../schemas/config/index.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import type { RawRow } from '../../schemas/rows.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { createContext } from '../../topologies/context.ts';
import { openExpansion } from '../read/expansion.ts';
import type { Found } from '../read/frame.ts';
import { readRecords } from '../read/index.ts';
import { withPositionIds } from '../read/position-ids.ts';
import { replayUsable } from '../run/replay.ts';
import { runToFolder } from '../run/run.ts';
import { processLog } from './process-log.ts';

/** A file or folder, a list of them, or the records themselves. */
export type RunInput = string | readonly string[] | Iterable<object> | AsyncIterable<object>;

export interface RunOptions extends Settings {
  /** The folder for the report and the other files. Without it, none is written. */
  out?: string;
}

async function* payloadsOf(
  records: Iterable<unknown> | AsyncIterable<unknown>,
  config: Config,
): AsyncGenerator<Found[]> {
  let line = 0;
  for await (const record of records) {
    yield [{ ...readPayload(Buffer.from(JSON.stringify(record ?? null)), config), line: ++line }];
  }
}

function isPaths(input: RunInput): input is string | readonly string[] {
  return typeof input === 'string' || (Array.isArray(input) && typeof input[0] === 'string');
}

async function* rowsOf(input: RunInput, config: Config): AsyncGenerator<RawRow[]> {
  const notice = (message: string): void => processLog.warn({}, message);
  if (isPaths(input)) return yield* readRecords([input].flat(), config, { notice });
  const { expanded, finish } = openExpansion(config, notice);
  yield* expanded(withPositionIds(payloadsOf(input, config)), 'records');
  finish();
}

export async function runTopology(input: RunInput, { out, ...settings }: RunOptions): Promise<Summary> {
  const config = parseConfig(settings);
  const rows = rowsOf(input, config);
  if (out !== undefined)
    return runToFolder(config, rows, out, { inputs: isPaths(input) ? [input].flat() : [] });
  const context = await createContext(config, { replay: true, log: processLog });
  return replayUsable(context, rows, {}, (summary) => summary);
}
