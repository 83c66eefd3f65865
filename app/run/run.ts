import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../../operators/operator.ts';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { RawRow, RejectedRow } from '../../schemas/rows.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { createContext } from '../../topologies/context.ts';
import { replay } from '../../topologies/embedded/replay.ts';
import { renderReport } from '../report/index.ts';
import { scrape } from '../scrape.ts';
import { Progress } from './progress.ts';
import { RowFiles } from './row-files.ts';

export interface RunOptions {
  simulated?: boolean;
  progress?: Progress;
}

/** A log for a terminal: warnings and errors, as plain sentences. Incidents wait for the summary. */
export function terminalLog(progress: Progress = new Progress()): Log {
  const show = (fields: object, message: string): void => {
    if (!('incident' in fields)) progress.note(`plumbline: ${message}`);
  };
  return { info: () => undefined, warn: show, error: show };
}

async function* counted(rows: AsyncIterable<RawRow[]>, progress: Progress): AsyncIterable<RawRow[]> {
  for await (const chunk of rows) {
    progress.queued(chunk.length);
    yield chunk;
  }
}

export function nothingUsable(
  { rejected }: Summary['records'],
  first: RejectedRow | undefined,
): PlumblineError {
  const cause = first
    ? `${rejected === 1 ? 'Its one record was' : `All ${rejected} were`} rejected; ${first.origin}, line ${first.line}: ${first.reason}`
    : 'It is empty.';
  return new PlumblineError('no-usable-record', `The input has no usable record. ${cause}`);
}

async function runInto(
  draft: string,
  config: Config,
  rows: AsyncIterable<RawRow[]>,
  options: RunOptions,
): Promise<[Summary, RowFiles]> {
  const { simulated = false, progress = new Progress() } = options;
  const context = await createContext(config, { replay: true, log: terminalLog(progress) });
  const files = new RowFiles(draft, context.metrics);
  const write = (name: string, content: string): void => writeFileSync(join(draft, name), content);
  try {
    const listener = {
      events: files.write.bind(files),
      passed: (records: number) => progress.done(records),
      finishing: () => progress.say('Fitting the final model…'),
    };
    return await replay(context, draft, counted(rows, progress), listener, async ({ query, meters }) => {
      const summary = { ...(await query('summary')), simulated };
      write('summary.json', `${JSON.stringify(summary, null, 1)}\n`);
      write('model.json', JSON.stringify(await query('model')));
      write('metrics.prom', await scrape({ summary, meters }));
      write('report.html', await renderReport(summary, { traceUrl: config.traceUrl }));
      return [summary, files];
    });
  } finally {
    files.close();
    progress.say('');
  }
}

/** Replays rows and writes all of `run`'s files. A run that breaks off leaves an earlier one's files as they were. */
export async function runToFolder(
  config: Config,
  rows: AsyncIterable<RawRow[]>,
  folder: string,
  options: RunOptions = {},
): Promise<Summary> {
  mkdirSync(folder, { recursive: true });
  const draft = mkdtempSync(join(folder, '.plumbline-draft-'));
  const discard = (): void => rmSync(draft, { recursive: true, force: true });
  const interrupt = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const [summary, files] = await runInto(draft, config, rows, options);
    for (const name of readdirSync(draft)) renameSync(join(draft, name), join(folder, name));
    if (summary.records.accepted === 0) throw nothingUsable(summary.records, files.firstRejection);
    return summary;
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    discard();
  }
}
