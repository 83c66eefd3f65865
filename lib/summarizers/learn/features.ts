// What the two classifiers see. No feature names a word, so a model carries none of its training text.

import { sum, sumBy } from '../../statistics/aggregates.ts';
import { Text } from '../../text/text.ts';
import { BACK_REFERENCE, FIRST_PRONOUN, NONE, NUMBER } from '../../text/vocabulary.ts';
import { Tfidf } from '../extract/tfidf.ts';
import { askedTerms, namesIn, type Source, termsOf } from '../source.ts';
import type { WordPosition } from './oracle.ts';

/** The trained files depend on these rows: raise the version when they change. */
export const FEATURES_VERSION = 1;

function shareOfBest(values: readonly number[]): number[] {
  const best = values.reduce((most, value) => Math.max(most, value), 0);
  return values.map((value) => value / (best || 1));
}

/** The mean with the two sentences on each side: a passage may be relevant where one sentence is not. */
function smoothed(values: readonly number[]): number[] {
  return values.map((_, s) => sum(values.slice(Math.max(0, s - 2), s + 3)) / 5);
}

/** For each sentence, how many others hold its n-grams, per word. */
function support({ sentences }: Source, space: Tfidf): number[] {
  return space.vectors.map(
    ({ ids }, s) => sumBy(ids, (id) => space.documentFrequency[id] - 1) / sentences[s].words.length,
  );
}

function titleTerms({ prompt, vocabulary }: Source): Int32Array {
  return termsOf(new Text(prompt.title ?? '', vocabulary).words, vocabulary);
}

export function sentenceFeatures(source: Source, space = new Tfidf(source.sentences)): number[][] {
  const { sentences, vocabulary } = source;
  const cosinesTo = (terms: Int32Array): number[] => {
    const vector = space.vectorOf(terms);
    return vector ? space.cosines(vector) : sentences.map(() => Number.NaN);
  };
  const everyWord = sentences.map(({ words }) => ({ terms: words }));
  const central = space.cosines(space.whole);
  const asked = cosinesTo(askedTerms(source));
  const columns = [
    central,
    shareOfBest(central),
    shareOfBest(smoothed(central)),
    shareOfBest(space.sums()),
    shareOfBest(support(source, space)),
    shareOfBest(support(source, new Tfidf(everyWord, 2))),
    asked,
    shareOfBest(smoothed(asked)),
    cosinesTo(titleTerms(source)),
    cosinesTo(sentences[0].terms),
  ];
  const seen = new Set<number>();
  return sentences.map((sentence, s) => {
    const { raw, words, terms, position } = sentence;
    const seenBefore = seen.size;
    for (const term of terms) seen.add(term);
    const hasFlag = (word: number, flag: number): number => Number((vocabulary.flags(word) & flag) > 0);
    return [
      ...columns.map((column) => column[s]),
      position,
      s / sentences.length,
      sentences.length,
      words.length,
      terms.length / words.length,
      (seen.size - seenBefore) / (terms.length || 1),
      namesIn(sentence, vocabulary).length,
      sumBy(words, (word) => hasFlag(word, NUMBER)),
      hasFlag(words[0], BACK_REFERENCE),
      words.filter((word) => vocabulary.flags(word) >= FIRST_PRONOUN).length / words.length,
      Number(/["“”«»]|(^| )['`‘]\p{L}{2}/u.test(raw)),
      Number(/[?!？]/.test(raw)),
    ];
  });
}

/** Every word that could be a keyword, with its row and its tf-idf in the whole source. */
export function wordFeatures(source: Source): { place: WordPosition; row: number[]; weight: number }[] {
  const { sentences, vocabulary } = source;
  const space = new Tfidf(sentences);
  const ofSentence = sentenceFeatures(source, space);
  const [asked, titled] = [new Set(askedTerms(source)), new Set(titleTerms(source))];
  const weights = shareOfBest([...space.whole]);
  const mentions = new Int32Array(space.size);
  return sentences.flatMap((sentence, s) =>
    [...sentence.words].flatMap((id, word) => {
      const term = vocabulary.term(id);
      if (term === NONE) return [];
      const column = space.idOf(term);
      const row = [
        ...ofSentence[s],
        weights[column],
        space.documentFrequency[column],
        space.documentFrequency[column] / sentences.length,
        mentions[column]++,
        word,
        vocabulary.letters(id),
        Number(sentence.cased[word] !== id),
        vocabulary.flags(id) & NUMBER,
        Number(asked.has(term)),
        Number(titled.has(term)),
      ];
      return { place: { sentence, word }, row, weight: weights[column] };
    }),
  );
}
