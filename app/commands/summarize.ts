import { Option } from 'commander';
import type { SummarizeOptions } from '../summarize/summarize.ts';
import { ConfigCommand } from './command.ts';

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export const command: ConfigCommand = new ConfigCommand(
  'summarize',
  'Write baseline summaries of the sources in files, as output records on standard output.',
  `plumbline summarize articles.jsonl --method star --words 60 > baselines.jsonl
plumbline summarize labelled.jsonl --method supervised --train sentences.json
plumbline summarize articles.jsonl --method supervised --trained sentences.json`,
)
  .argument('<file...>', 'files or folders of records with a source, or - for standard input')
  .setting(
    '--method <name>',
    'baseline',
    'lead, tfidf, kmeans, supervised, query, query-ngram, star (default), seq2seq or ctrlsum',
  )
  .setting('--words <n>', 'summarize.words', 'the most words (default: controls.words, or 100)')
  .option('--query <text>', "what to focus on, in place of each record's query")
  .option('--entity <name>', 'an entity to cover; may be repeated', collect)
  .option('--keyword <word>', 'a keyword to cover; may be repeated', collect)
  .option('--system <name>', 'the system that the records name (default: the method)')
  .setting('--variant <name>', 'summarize.star', 'for star: tcor|tfidf-high|low-nearest|centre')
  .setting('--order <by>', 'summarize.order', 'source (default), date, similarity, entity or rank')
  .setting(
    '--simplify <list>',
    'summarize.simplify',
    'any of appositives, attributions, adverbs, prepositions, synonyms, paraphrase',
  )
  .setting('--model <name>', 'summarize.model', "a hub name, a folder, or the endpoint's model")
  .setting('--endpoint <url>', 'summarize.endpoint', 'an OpenAI-compatible API, in place of ONNX')
  .setting('--bucket <n>', 'summarize.bucket', 'for ctrlsum: a length from 0 to 4')
  .setting(
    '--prompt <start>',
    'summarize.prompt',
    'for ctrlsum: contribution, purpose, question or any words',
  )
  .setting('--trained <file>', 'summarize.trained', 'use a file that --train wrote')
  .option('--train <file>', "train supervised, or ctrlsum's tagger, on the references, and write it here")
  .addOption(
    new Option('--export-pairs', "write ctrlsum's pairs for fine-tuning, not summaries").conflicts('train'),
  )
  .action(async (files: string[], options: SummarizeOptions & { train?: string; exportPairs?: true }) => {
    const config = await command.config({ baseline: 'star' });
    if (options.train !== undefined) {
      await (await import('../summarize/train.ts')).train(files, options.train, config);
    } else if (options.exportPairs) await (await import('../summarize/train.ts')).exportPairs(files, config);
    else await (await import('../summarize/summarize.ts')).summarize(files, options, config);
  });
