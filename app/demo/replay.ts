import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../../schemas/config/index.ts';
import { readRecords } from '../read/index.ts';
import { count } from '../report/format.ts';
import { terminalSummary } from '../report/terminal.ts';
import { Progress } from '../run/progress.ts';
import { runToFolder } from '../run/run.ts';
import { SCENARIO } from './scenario.ts';
import { simulateTraffic } from './traffic.ts';

/** The records go through a file, as a user's would, and it stays there as an example of the format. */
export async function replayDemo(config: Config, folder: string): Promise<void> {
  const file = join(folder, 'simulated.jsonl');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    file,
    Array.from(simulateTraffic(SCENARIO), (record) => `${JSON.stringify(record)}\n`).join(''),
  );
  console.log(
    `Running ${count(SCENARIO.count)} simulated records from ${file}.\n` +
      `After record ${count(SCENARIO.judgeFailsAt)} the score "judge" goes wrong, and the pipeline is not told.\n`,
  );
  const progress = new Progress();
  const rows = readRecords([file], config, { progress: (bytes, total) => progress.read(bytes, total) });
  const summary = await runToFolder(config, rows, folder, { simulated: true, progress });
  console.log(`${terminalSummary(summary)}\n\nReport: ${resolve(folder, 'report.html')}`);
}
