import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sentencesToCluster } from '../../../lib/summarizers/extract/rankings.ts';
import { blockOf, LANES } from '../../../lib/summarizers/extract/sparse-rows.ts';
import {
  rankByStars,
  similarities,
  starClusters,
  thresholdOf,
} from '../../../lib/summarizers/extract/star.ts';
import { Tcor } from '../../../lib/summarizers/extract/tcor.ts';
import { Tfidf } from '../../../lib/summarizers/extract/tfidf.ts';
import { readSource } from '../../../lib/summarizers/source.ts';
import { promptOf } from '../../support/baselines.ts';

const { log } = Math;
const closeTo = (values, digits = 9) => values.map((value) => expect.closeTo(value, digits));

describe('an example worked out from the equations', () => {
  // Six terms: cat, dog, bird, fish, frog, toad. They occur with 3, 3, 4, 3, 3 and 2 terms, themselves included.
  const text = 'The cat and a dog. Cats, dogs, birds. A bird or a fish. Fish and frogs. A frog is no toad.';
  const source = readSource(promptOf(text, { query: 'Which birds?' }));
  const space = new Tfidf(source.sentences);
  const tcor = new Tcor(space);
  const { between } = similarities(space, space.whole, tcor);
  const vectorOf = (tfidf) => [...tcor.convert(blockOf([tfidf], 6))].filter((_, i) => i % LANES === 0);

  const cat = [(1 + log(2)) * log(6 / 3), (1 + log(2)) * log(6 / 3), log(6 / 4), 0, 0, 0];
  const bird = [log(6 / 3), log(6 / 3), (1 + log(2)) * log(6 / 4), log(6 / 3), 0, 0];
  const frog = [0, 0, 0, log(6 / 3), (1 + log(2)) * log(6 / 3), log(6 / 2)];
  const toad = [0, 0, 0, 0, log(6 / 3), log(6 / 2)];

  test("a term's weights (equations 1 and 2)", () => {
    expect(vectorOf({ ids: [0], values: [1] })).toEqual(closeTo(cat));
    expect(vectorOf({ ids: [2], values: [1] })).toEqual(closeTo(bird));
  });

  test("a sentence is the sum of its terms' vectors, weighted by tf-idf (equation 3)", () => {
    const expected = frog.map((weight, k) => log(1 + 5 / 2) * weight + log(1 + 5 / 1) * toad[k]);
    expect(vectorOf(space.vectors[4])).toEqual(closeTo(expected));
  });

  test('cosines (equation 4), and the two thresholds', () => {
    const expected = [[], [0.9841], [0.4897, 0.6271], [0.0333, 0.1429, 0.7309], [0, 0.0298, 0.3222, 0.8165]];
    expect(between.map((row) => [...row])).toEqual(expected.map((row) => closeTo(row, 4)));
    expect([thresholdOf(between, 1), thresholdOf(between, -1)]).toEqual(closeTo([0.7618, 0.0735], 4));
  });

  test('the stars', () => {
    expect(starClusters(between, 0.7618)).toEqual([[0, 1], [3, 4], [2]]);
    expect(starClusters(between, 0.0735)).toEqual([[2, 0, 1, 3, 4]]);
  });

  // The sentences' cosines to the query are 0.806, 0.899, 0.878, 0.394 and 0.099.
  test.each([
    ['tcor-high-nearest', [1, 2, 3, 0, 4]],
    ['tcor-high-centre', [2, 0, 3, 1, 4]],
    ['tcor-low-nearest', [1, 2, 0, 3, 4]],
    ['tcor-low-centre', [2, 1, 0, 3, 4]],
  ])('the ranking of %s', (variant, expected) => {
    expect(rankByStars(source, variant, 100).map(({ index }) => index)).toEqual(expected);
  });
});

const ANIMALS = ['cat', 'dog', 'bird', 'fish', 'frog', 'toad', 'wolf', 'bear', 'moth'];
const corpora = fc.array(fc.array(fc.constantFrom(...ANIMALS), { minLength: 1, maxLength: 5 }), {
  minLength: 1,
  maxLength: 12,
});
const spaceOf = (corpus) => new Tfidf(readSource(promptOf(corpus.map((words) => words.join(' ')))).sentences);

test('TCOR cosines equal those of the full vectors', () => {
  fc.assert(
    fc.property(corpora, (corpus) => {
      const terms = [...new Set(corpus.flat())];
      const both = (a, b) => corpus.filter((words) => words.includes(a) && words.includes(b)).length;
      const weight = (k, j) =>
        both(k, j) && (1 + log(both(k, j))) * log(terms.length / terms.filter((t) => both(k, t)).length);
      const vectors = corpus.map((words) =>
        terms.map((k) =>
          words.reduce((sum, j) => sum + log(1 + corpus.length / both(j, j)) * weight(k, j), 0),
        ),
      );
      const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);
      const space = spaceOf(corpus);
      similarities(space, space.whole, new Tcor(space)).between.forEach((row, i) => {
        const a = vectors[i];
        const expected = vectors.slice(0, i).map((b) => dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1));
        expect([...row]).toEqual(closeTo(expected, 5));
      });
    }),
  );
});

test('the stars cover every sentence, and no centre is a satellite', () => {
  fc.assert(
    fc.property(corpora, fc.constantFrom(1, -1), (corpus, deviations) => {
      const space = spaceOf(corpus);
      const { between } = similarities(space, space.whole, null);
      const stars = starClusters(between, thresholdOf(between, deviations));
      expect(new Set(stars.flat()).size).toBe(corpus.length);
      const satellites = stars.flatMap((star) => star.slice(1));
      for (const [centre] of stars) expect(satellites).not.toContain(centre);
    }),
  );
});

test('past the limit, the sentences nearest the query are the ones clustered', () => {
  const documents = Array.from({ length: 20_000 }, (_, i) => `Depot ${i % 997} shipped crate ${i}.`);
  documents[19_000] = 'The ferry sank.';
  const source = readSource(promptOf(documents, { query: 'ferry' }));
  expect(sentencesToCluster(source, 100)).toHaveLength(100);
  expect(rankByStars(source, 'tcor-high-nearest', 100)[0].raw).toBe('The ferry sank.');
});
