import { writeFile } from 'node:fs/promises';
import { withKeywords } from '../../lib/summarizers/generate/abstract.ts';
import { trainSupervised } from '../../lib/summarizers/learn/supervised.ts';
import { trainingKeywords, trainTagger } from '../../lib/summarizers/learn/tagger.ts';
import { readSource, type Source } from '../../lib/summarizers/source.ts';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { checkNotInput } from '../read/files.ts';
import { printNotice, readSources, writeRecord } from './sources.ts';

async function* withReferences(files: string[], config: Config): AsyncGenerator<Source & { id: string }> {
  let count = 0;
  for await (const { id, prompt } of readSources(files, config)) {
    if (prompt.references.length === 0) continue;
    count++;
    yield { id, ...readSource(prompt) };
  }
  if (count === 0)
    throw new PlumblineError('nothing-to-learn', 'No record has both a source and references.');
  printNotice(`Sources with references: ${count}.`);
}

export async function train(files: string[], target: string, config: Config): Promise<void> {
  const method = config.baseline;
  if (method !== 'supervised' && method !== 'ctrlsum') {
    throw new PlumblineError('usage', '--train needs --method supervised or --method ctrlsum.');
  }
  checkNotInput([target], files);
  const trained = await (method === 'supervised' ? trainSupervised : trainTagger)(
    withReferences(files, config),
  );
  await writeFile(target, JSON.stringify(trained));
  printNotice(`Wrote ${target}. Use it with --method ${method} --trained ${target}.`);
}

/** One pair per reference. `input` is written as `ctrlsum` will later write it for the fine-tuned model. */
export async function exportPairs(files: string[], config: Config): Promise<void> {
  const { prefix = '', keywords: settings } = config.summarize;
  for await (const source of withReferences(files, config)) {
    for (const { keywords, target } of trainingKeywords(source, settings.dropout)) {
      const input = prefix + withKeywords(keywords, source, settings.separator);
      await writeRecord({ id: source.id, keywords, input, target });
    }
  }
}
