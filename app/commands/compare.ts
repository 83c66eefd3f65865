import { PlumblineError } from '../../schemas/errors/index.ts';
import { ConfigCommand, EXIT, KEEP_EVERYTHING, withPipelineFlags } from './command.ts';

interface Flags {
  candidate: string;
  judge?: string[];
  json?: boolean;
}

async function compare(files: string[], { candidate, judge, json }: Flags): Promise<void> {
  const config = await command.config(KEEP_EVERYTHING);
  if (candidate === config.anchor) {
    throw new PlumblineError('usage', '--candidate and --anchor must name two different systems.');
  }
  const { compareSystems } = await import('../../lib/evaluation/compare.ts');
  const { withStoredPairs } = await import('../gate/stored-pairs.ts');
  const { verdictText } = await import('../gate/verdict-text.ts');
  const verdict = await withStoredPairs(files, config, (pairs) =>
    compareSystems(pairs, config, { candidate, judges: judge }),
  );
  console.log(json ? JSON.stringify(verdict, null, 1) : verdictText(verdict));
  if (verdict.verdict === 'worse') process.exitCode = EXIT.gate;
}

export const command: ConfigCommand = withPipelineFlags(
  new ConfigCommand(
    'compare',
    "The release gate: is the candidate better than the anchor, worse (exit 3), or can't we tell yet?",
    'plumbline compare outputs.jsonl votes.jsonl --anchor v1 --candidate v2',
  ),
)
  .argument('<files...>', 'files or folders of records and feedback; - for standard input')
  .requiredOption('--candidate <system>', 'the system being evaluated')
  .option('--judge <names>', 'use only these scores or verdicts, as a,b (default: all)', (names) =>
    names.split(',').map((name) => name.trim()),
  )
  .option('--json', 'print the verdict as JSON')
  .action(compare);
