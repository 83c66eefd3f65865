import { hash32 } from '../../../lib/statistics/hash.ts';
import { openClassifier } from '../../../lib/summarizers/learn/classifier.ts';
import { keywordsFor } from '../../../lib/summarizers/learn/tagger.ts';
import { namesIn, readSource } from '../../../lib/summarizers/source.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { SEQ2SEQ_MODEL } from '../../support/baselines.ts';
import { runMethod, trainWithout } from './runs.ts';
import { mean, printTable, subset, wordsIn } from './sets.ts';

/** Far above what any bucket calls for, so that the budget does not set the length. */
const ROOMY_BUDGET = 120;

/** An arbitrary name from past the first three sentences, where a plain summary is less likely to look. */
function entityOf(prompt) {
  const { sentences, vocabulary } = readSource(prompt);
  const names = sentences
    .slice(3, 12)
    .flatMap((sentence) => namesIn(sentence, vocabulary))
    .map((name) => Array.from(name, (id) => vocabulary.spell(id)).join(' '))
    .filter((name) => name.length > 3 && prompt.source[0].includes(name));
  return names.toSorted((a, b) => hash32(a) - hash32(b))[0];
}

async function benchEntities(cases, words, settings) {
  const plain = cases.map((one) => ({ ...one, entity: entityOf(one.prompt) })).filter(({ entity }) => entity);
  const controlled = plain.map((one) => {
    const controls = { entities: [one.entity], keywords: [], words: Number.NaN };
    return { ...one, prompt: { ...one.prompt, controls } };
  });
  const rows = [];
  for (const method of ['ctrlsum', 'query', 'star']) {
    const row = [method];
    for (const asked of [plain, controlled]) {
      const { texts } = await runMethod(method, settings, asked, words);
      const hits = texts.filter((text, i) => text.toLowerCase().includes(asked[i].entity.toLowerCase()));
      row.push(`${hits.length} of ${asked.length}`);
    }
    rows.push(row);
  }
  printTable(['Method', 'Entity appears, not asked for', 'Asked for'], rows);
}

async function benchBuckets(cases, settings) {
  const tagger = await openClassifier(settings.trained, 'ctrlsum');
  const { keywords } = parseConfig().summarize;
  const rows = [];
  for (const bucket of tagger.buckets.keys()) {
    const given = cases.map(({ prompt }) =>
      keywordsFor(readSource(prompt), tagger, keywords, bucket).join(' '),
    );
    const { texts } = await runMethod('ctrlsum', { ...settings, bucket }, cases, ROOMY_BUDGET);
    rows.push([bucket, ...[given, texts].map((all) => mean(all.map(wordsIn)).toFixed(1))]);
  }
  tagger.close();
  printTable(['Bucket', 'Keywords', 'Words written'], rows);
}

/** The tagger is trained on the articles that are not summarized. */
export async function benchControls(set, count) {
  const cases = subset(set.cases, count);
  const settings = { model: SEQ2SEQ_MODEL, trained: await trainWithout(cases, 'ctrlsum', set) };
  console.log(`## Controls: ${cases.length} articles of ${set.name}, t5-small\n`);
  await benchEntities(cases, set.words, settings);
  await benchBuckets(cases, settings);
}
