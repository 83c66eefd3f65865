import { join } from 'node:path';
import type { Command } from 'commander';
import { configOf, defineCommand, EXIT, withPipelineFlags } from './command.ts';

interface Flags {
  out: string;
  failOnAlert?: boolean;
}

async function run(files: string[], { out, failOnAlert }: Flags, self: Command): Promise<void> {
  const [config, { readRecords }, { runToFolder }, { Progress }, { terminalSummary }] = await Promise.all([
    configOf(self),
    import('../read/index.ts'),
    import('../run/run.ts'),
    import('../run/progress.ts'),
    import('../report/terminal.ts'),
  ]);
  const progress = new Progress();
  const rows = readRecords(files, config, {
    progress: (bytes, total) => progress.read(bytes, total),
    notice: (message) => progress.note(`plumbline: ${message}`),
  });
  const summary = await runToFolder(config, rows, out, { progress });
  console.log(`${terminalSummary(summary).trimEnd()}\n\nReport: ${join(out, 'report.html')}`);
  if (failOnAlert && summary.alerts.length > 0) process.exitCode = EXIT.gate;
}

export const command: Command = withPipelineFlags(
  defineCommand(
    'run',
    'Score files of records, and report which metrics agree with people.',
    'plumbline run comparisons.jsonl votes.csv --out out',
  ),
)
  .argument('<files...>', 'files or folders, in order; - for standard input')
  .option('--out <dir>', 'where the report and the results go', 'out')
  .option('--fail-on-alert', 'exit 3 if any incident was raised')
  .action(run);
