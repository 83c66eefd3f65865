import type { Config } from '../../schemas/config/index.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { readRecords } from '../read/index.ts';
import { Progress } from './progress.ts';
import { runToFolder } from './run.ts';

/** Replays files into `folder`, with a progress bar and notices on stderr. */
export function runFiles(
  files: string[],
  config: Config,
  folder: string,
  simulated = false,
): Promise<Summary> {
  const progress = new Progress();
  const rows = readRecords(files, config, {
    progress: (bytes, total) => progress.read(bytes, total),
    notice: (message) => progress.note(`plumbline: ${message}`),
  });
  return runToFolder(config, rows, folder, { simulated, progress });
}
