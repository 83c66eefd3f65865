import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Classifier } from '../../../lib/summarizers/learn/classifier.ts';
import { oracleSentences, referencesOf } from '../../../lib/summarizers/learn/oracle.ts';
import { rankByClassifier, trainSupervised } from '../../../lib/summarizers/learn/supervised.ts';
import { keywordsFor, trainingKeywords, trainTagger } from '../../../lib/summarizers/learn/tagger.ts';
import { readSource } from '../../../lib/summarizers/source.ts';
import { Rouge } from '../../../lib/text/rouge.ts';
import { Text } from '../../../lib/text/text.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { promptOf } from '../../support/baselines.ts';
import { FERRY, KOREAN, report, SPANISH } from './samples.ts';

const { keywords: SETTINGS } = parseConfig().summarize;
const sourceOf = ({ source, ...fields }) => readSource(promptOf(source, fields));
const reports = Array.from({ length: 60 }, (_, i) => sourceOf(report(i)));

test('the oracle takes the sentences that the reference was made from', () => {
  const source = sourceOf({
    source: FERRY,
    references: ['The ferry to Tarn Island was cancelled, and the company will refund every ticket.'],
  });
  expect(oracleSentences(source, referencesOf(source)[0]).map(({ index }) => index)).toEqual([0, 5]);
});

test("the oracle's choice holds a sentence with the best ROUGE-1 + ROUGE-2", () => {
  const texts = fc
    .array(fc.constantFrom('ab', 'cd', 'ef', 'gh'), { minLength: 1 })
    .map((words) => words.join(' '));
  fc.assert(
    fc.property(fc.array(texts, { minLength: 1 }), texts, (documents, reference) => {
      const source = sourceOf({ source: documents, references: [reference] });
      const references = referencesOf(source);
      const score = ({ raw }) => {
        const rouge = new Rouge(new Text(raw, source.vocabulary), references);
        return rouge.n(1).f1 + rouge.n(2).f1;
      };
      const best = (sentences) => Math.max(0, ...sentences.map(score));
      expect(best(oracleSentences(source, references[0]))).toBeCloseTo(best(source.sentences), 9);
    }),
  );
});

test('supervised learns which sentence matters, the same each time, and reads any source', async () => {
  const trained = await trainSupervised(reports);
  expect(await trainSupervised(reports)).toEqual(trained);
  const classifier = new Classifier(trained);
  for (const i of [100, 101, 102, 103, 104]) {
    expect(rankByClassifier(sourceOf(report(i)), classifier)[0].raw).toBe(report(i).references[0]);
  }
  for (const [source, language, sentences] of [
    ['It is.', 'en', 1],
    [SPANISH, 'es', 4],
    [KOREAN, 'ko', 4],
  ]) {
    expect(rankByClassifier(sourceOf({ source, language, query: 'the' }), classifier)).toHaveLength(
      sentences,
    );
  }
  classifier.close();
});

test('references that share nothing with their sources are refused', async () => {
  const source = sourceOf({ source: FERRY, references: ['Owls hoot.'] });
  await expect(trainSupervised([source])).rejects.toMatchObject({ code: 'nothing-to-learn' });
});

test('training keywords are shared runs, less stop words and repeats, each where its run is longest', () => {
  const source = sourceOf({
    source: 'A storm hit the ferry in Oslo. Owls hoot. The ferry company will refund tickets.',
    references: ['After a storm hit Oslo, the ferry company will refund tickets.'],
  });
  expect(trainingKeywords(source, 0)[0].keywords).toEqual(['storm hit Oslo', 'ferry company refund tickets']);
});

test('dropout leaves out about its share of the keywords, the same ones each time', () => {
  const kept = (dropout) =>
    reports.flatMap((source) => trainingKeywords(source, dropout)[0].keywords).join(' ');
  const share = kept(0.3).split(' ').length / kept(0).split(' ').length;
  expect(Math.abs(share - 0.7)).toBeLessThan(0.08);
  expect(kept(0.3)).toBe(kept(0.3));
  expect(kept(1)).toBe('');
});

test("the tagger learns the keywords, and each length bucket's number of them", async () => {
  const tagger = new Classifier(await trainTagger(reports));
  expect(keywordsFor(sourceOf(report(203)), tagger, SETTINGS)).toEqual(['Depot 303 shipped steel Oslo']);
  expect(keywordsFor(sourceOf({ source: 'It is.' }), tagger, SETTINGS)).toEqual([]);
  tagger.close();

  const words = 'red ferry left north harbour'.split(' ');
  const references = [3, 1, 5, 2, 4].map((length) => words.slice(0, length).join(' '));
  const { buckets } = await trainTagger([sourceOf({ source: words.join(' '), references })]);
  expect(buckets).toEqual([1, 2, 3, 4, 5]);
});

test('the top sentences, the threshold, the cap and the bucket each limit the keywords', () => {
  const chosen = (settings, bucket) =>
    keywordsFor(sourceOf({ source: FERRY }), null, { ...SETTINGS, ...settings }, bucket);
  const count = (settings, bucket) => chosen(settings, bucket).join(' ').split(' ').length;
  expect(chosen({ sentences: 1 })).toHaveLength(1);
  expect(count({ threshold: 0.9 })).toBeLessThan(count({ threshold: 0.1 }));
  expect(count({ threshold: 0.1, most: 7 })).toBe(7);
  expect([0, 1, 2, 3, 4].map((bucket) => count({}, bucket))).toEqual([4, 8, 12, 18, 26]);
});
