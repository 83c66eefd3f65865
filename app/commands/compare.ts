import { InvalidArgumentError, Option } from 'commander';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { ConfigCommand, EXIT, KEEP_EVERYTHING, withPipelineFlags } from './command.ts';

interface Flags {
  candidate: string;
  judge?: string[];
  margin?: number;
  once?: boolean;
  decideBy?: string;
  ignoreMissing?: boolean;
  json?: boolean;
  markdown?: boolean;
}

function parseMargin(text: string): number {
  const margin = Number(text);
  if (margin >= 0 && margin < 0.5) return margin;
  throw new InvalidArgumentError(
    'Give a share from 0 to below 0.5, such as 0.05 for five points of win rate.',
  );
}

async function compare(
  files: string[],
  { judge, json, markdown, ignoreMissing, ...flags }: Flags,
): Promise<void> {
  const config = await command.config(KEEP_EVERYTHING);
  if (flags.candidate === config.anchor) {
    throw new PlumblineError('usage', '--candidate and --anchor must name two different systems.');
  }
  const { compareSystems } = await import('../../lib/evaluation/compare.ts');
  const { withStoredPairs } = await import('../gate/stored-pairs.ts');
  const { verdictMarkdown, verdictText } = await import('../gate/verdict-text.ts');
  const verdict = await withStoredPairs(files, config, (pairs, { metrics, outputs }, records) =>
    compareSystems(pairs, config, {
      ...flags,
      judges: judge,
      metrics,
      records,
      outputs: ignoreMissing ? [] : outputs,
    }),
  );
  const render = markdown ? verdictMarkdown : verdictText;
  console.log(json ? JSON.stringify(verdict, null, 1) : render(verdict));
  if (verdict.verdict === 'worse') process.exitCode = EXIT.gate;
  if (verdict.verdict === 'undecided') process.exitCode = EXIT.undecided;
}

export const command: ConfigCommand = withPipelineFlags(
  new ConfigCommand(
    'compare',
    "The release gate: is the candidate better than the anchor, worse (exit 3), or can't we tell yet (exit 4)?",
    'plumbline compare outputs.jsonl votes.jsonl --anchor v1 --candidate v2',
  ),
)
  .argument('<files...>', 'files or folders of records and feedback; - for standard input')
  .requiredOption('--candidate <system>', 'the system being evaluated')
  .option('--judge <names>', 'use only these scores or verdicts, as a,b (default: all)', (names) =>
    names.split(',').map((name) => name.trim()),
  )
  .option(
    '--margin <share>',
    'pass a candidate whose win rate is shown to be above 0.5 less this',
    parseMargin,
  )
  .option('--once', 'use a narrower interval, which holds only for a single planned look')
  .option('--decide-by <name>', 'where votes do not decide, let this score or verdict decide')
  .option('--ignore-missing', 'leave out requests that only one system answered, as when it got a sample')
  .option('--json', 'print the verdict as JSON')
  .addOption(new Option('--markdown', 'print the verdict as Markdown, for a pull request').conflicts('json'))
  .action(compare);
