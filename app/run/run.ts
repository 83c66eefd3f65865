import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../schemas/config/index.ts';
import type { RawRow } from '../../schemas/rows.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { createContext } from '../../topologies/context.ts';
import type { Pipeline } from '../../topologies/embedded/pipeline.ts';
import { readRecords } from '../read/index.ts';
import { renderReport } from '../report/index.ts';
import { scrape } from '../scrape.ts';
import { Progress } from './progress.ts';
import { replayUsable } from './replay.ts';
import { openRowFiles, ROW_FILES } from './row-files.ts';

const RESULT_FILES = [...ROW_FILES, 'summary.json', 'model.json', 'metrics.prom', 'report.html'];

/** Replays rows and writes all of `run`'s files. A run that breaks off leaves an earlier one's files as they were. */
export async function runToFolder(
  config: Config,
  rows: AsyncIterable<RawRow[]>,
  folder: string,
  { simulated = false, progress = new Progress() } = {},
): Promise<Summary> {
  const context = await createContext(config, { replay: true, log: progress.log });
  mkdirSync(folder, { recursive: true });
  const draft = mkdtempSync(join(folder, '.plumbline-draft-'));
  const discard = (): void => rmSync(draft, { recursive: true, force: true });
  const interrupt = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  const files = openRowFiles(draft, context.metrics);

  async function save(summary: Summary, { query, meters }: Pipeline): Promise<void> {
    const write = (name: string, content: string): void => writeFileSync(join(draft, name), content);
    summary.simulated = simulated;
    write('summary.json', `${JSON.stringify(summary, null, 1)}\n`);
    write('model.json', JSON.stringify(await query('model')));
    write('metrics.prom', await scrape({ summary, meters }));
    write('report.html', await renderReport(summary, { traceUrl: config.traceUrl }));
    for (const name of RESULT_FILES) renameSync(join(draft, name), join(folder, name));
  }

  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const finishing = (): void => progress.say('Fitting the final model…');
    const options = { folder: draft, events: files.write, passed: progress.done, finishing, save };
    return await replayUsable(context, progress.counting(rows), options, (summary) => summary);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    files.close();
    progress.say('');
    discard();
  }
}

/** Replays files into `folder`, with a progress bar and notices on stderr. */
export function runFiles(
  files: string[],
  config: Config,
  folder: string,
  simulated = false,
): Promise<Summary> {
  const progress = new Progress();
  const rows = readRecords(files, config, { progress: progress.read, notice: progress.note });
  return runToFolder(config, rows, folder, { simulated, progress });
}
