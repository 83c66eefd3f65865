import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { normalize } from '../../../lib/neural/embedding.ts';
import { kMeans } from '../../../lib/summarizers/extract/kmeans.ts';
import { countWords } from '../../../lib/summarizers/postprocess/budget.ts';
import { vocabularyFor } from '../../../lib/text/vocabulary.ts';
import { STAR_VARIANTS } from '../../../schemas/config/summarize.ts';
import { promptOf, summarize, withBaseline } from '../../support/baselines.ts';
import { lacksEncoder } from '../../support/encoder.ts';
import { FERRY, KOREAN, SPANISH } from './samples.ts';

const LEXICAL = [
  ...['lead', 'tfidf', 'query', 'query-ngram'].map((method) => [method, {}]),
  ...STAR_VARIANTS.map((star) => ['star', { star }]),
];

describe.each(LEXICAL)('%s %o', (method, settings) => {
  test('an empty source, one sentence, and a query of stop words', () =>
    withBaseline(method, settings, async (baseline) => {
      for (const source of [[], [''], [' ... ']])
        expect(await baseline.summarize(promptOf(source), 20)).toBe('');
      const lone = promptOf(['The ferry is late.', '']);
      expect(await baseline.summarize(lone, 20)).toBe('The ferry is late.');
      expect(await baseline.summarize(lone, 2)).toBe('The ferry');
      expect(await baseline.summarize(promptOf('It is. So it was.'), 20)).toBe('It is. So it was.');
      const plain = await baseline.summarize(promptOf(FERRY), 20);
      expect(plain).toMatch(/ferry|harbour/);
      expect(await baseline.summarize(promptOf(FERRY, { query: 'what is the' }), 20)).toBe(plain);
    }));

  test.each([
    ['es', SPANISH, 12],
    ['ko', KOREAN, 7],
  ])('a whole sentence of the language %s', async (language, source, words) => {
    const summary = await summarize(method, settings, promptOf(source, { language }), words);
    expect(source).toContain(summary);
    expect(summary).toMatch(/^[^.]{15,}\.$/);
  });

  test('keeps to the budget, and writes the same again', () => {
    const pieces = fc.constantFrom(
      'Ferry',
      'storm',
      "didn't",
      'the',
      '会议',
      '42',
      '.',
      '?',
      '\n',
      ',',
      '😀',
    );
    const documents = fc.array(fc.array(pieces, { maxLength: 40 }).map((all) => all.join(' ')));
    const count = (text) => countWords(text, vocabularyFor('en'));
    return withBaseline(method, settings, (baseline) =>
      fc.assert(
        fc.asyncProperty(documents, fc.integer({ min: 1, max: 30 }), async (source, words) => {
          const prompt = promptOf(source, { query: 'storm' });
          const summary = await baseline.summarize(prompt, words);
          expect(count(summary)).toBeLessThanOrEqual(words);
          expect(count(summary) > 0).toBe(count(source.join(' ')) > 0);
          expect(await baseline.summarize(prompt, words)).toBe(summary);
        }),
        { numRuns: 40 },
      ),
    );
  });
});

test('lead is the first words of the last document, or of the one with the latest dateline', async () => {
  expect(await summarize('lead', {}, promptOf(['Old news.', 'Rain fell. Roads closed at noon.']), 4)).toBe(
    'Rain fell. Roads closed',
  );
  const dated = [
    '3 de marzo de 2021: tres.',
    'March 4, 2021: four.',
    '2021-03-02: two.',
    '2021년 3월 1일: 하나.',
  ];
  expect(await summarize('lead', {}, promptOf(dated), 20)).toBe('March 4, 2021: four.');
});

test("tfidf takes the sentence with most of the source's frequent terms", async () => {
  const source = 'Owls hoot softly. Ferry storm harbour. Ferry ticket refund. Storm harbour gulls.';
  expect(await summarize('tfidf', {}, promptOf(source), 3)).toBe('Ferry storm harbour.');
});

test.each(['query', 'query-ngram', 'star'])('%s follows a query or a requested entity', async (method) => {
  const ask = (source, fields, words) => summarize(method, {}, promptOf(source, fields), words);
  expect(await ask(FERRY, { query: 'Are tickets refunded?' }, 7)).toBe(
    'The ferry company will refund every ticket.',
  );
  expect(await ask(FERRY, { controls: { entities: ['Olsen'], keywords: [] } }, 9)).toMatch(/^Captain Olsen/);
  expect(await ask(SPANISH, { query: 'billete', language: 'es' }, 8)).toMatch(/billetes\.$/);
  expect(await ask(KOREAN, { query: '환불', language: 'ko' }, 6)).toMatch(/환불/);
});

test('only query-ngram sees the order of words', async () => {
  const prompt = promptOf('Man bites dog. Dog bites man.', { query: 'dog bites man' });
  expect(await summarize('query', {}, prompt, 3)).toBe('Man bites dog.');
  expect(await summarize('query-ngram', {}, prompt, 3)).toBe('Dog bites man.');
});

test('a repeated sentence is taken once', async () => {
  const prompt = promptOf(['The ferry sank.', 'the ferry sank', 'Nobody drowned.']);
  expect(await summarize('tfidf', {}, prompt, 20)).toBe('The ferry sank. Nobody drowned.');
});

test('a wrapped line does not end a sentence, and a heading does', async () => {
  const wrapped =
    'Harbour news\nThe ferry to the island was cancelled on Monday after the storm\ndamaged it.';
  expect(await summarize('lead', {}, promptOf(wrapped), 50)).toBe(wrapped.replace('storm\n', 'storm '));
});

test('text with no punctuation is taken in pieces', async () => {
  const source = Array.from({ length: 30_000 }, (_, i) => `w${i}x`).join(' ');
  const summary = await summarize('star', {}, promptOf(source, { query: 'w25000x' }), 120);
  expect(summary.split(' ')).toHaveLength(120);
  expect(summary).toContain('w25000x');
});

test('k-means finds separate groups, each listed from its centre outwards', () => {
  const at = (degrees) => normalize(Float32Array.of(Math.cos(degrees / 57.3), Math.sin(degrees / 57.3)));
  expect(kMeans([0, 120, 4, 9, 123, 129, 5].map(at), 2).map((members) => members.slice(0, 1))).toEqual([
    [2],
    [4],
  ]);
  expect(kMeans([at(0), at(0), at(0)], 3)).toEqual([[0, 1, 2]]);
});

describe.skipIf(await lacksEncoder())('kmeans', () => {
  test('takes a sentence on each subject', async () => {
    const source = `The storm flooded the town. Heavy rain drowned the streets. Floods followed the big storm.
      The striker scored two goals. Our team won the match. Football fans cheered the goal.`;
    const summary = await summarize('kmeans', {}, promptOf(source), 10);
    expect(summary).toMatch(/^[^.]*(storm|rain)[^.]*\. [^.]*(goal|match)[^.]*\.$/);
  });

  test('copes with an empty source, one sentence, Spanish and Korean', () =>
    withBaseline('kmeans', {}, async (baseline) => {
      expect(await baseline.summarize(promptOf(''), 20)).toBe('');
      expect(await baseline.summarize(promptOf('The ferry is late.'), 20)).toBe('The ferry is late.');
      expect(await baseline.summarize(promptOf(SPANISH, { language: 'es' }), 13)).toMatch(/^[A-Z].{15,}\.$/);
      expect(await baseline.summarize(promptOf(KOREAN, { language: 'ko' }), 7)).toMatch(/^.{15,}\.$/);
    }));
});
