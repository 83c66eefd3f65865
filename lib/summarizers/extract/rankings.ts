// The methods that score each sentence by itself. A ranking lists sentences, best first.
import { documentDates } from '../dates.ts';
import { askedTerms, type Sentence, type Source, totalWords } from '../source.ts';
import { Tfidf } from './tfidf.ts';

/** Clustering costs about sentences × words, so the limit on sentences brings one on words. */
const CLUSTERED_WORDS_PER_SENTENCE = 30;

/** Highest score first; ties keep their order. */
export function byScore<Item>(items: readonly Item[], scores: ArrayLike<number>): Item[] {
  return [...items.keys()].sort((a, b) => scores[b] - scores[a]).map((i) => items[i]);
}

/** The latest document, from its start. */
export function rankByLead({ prompt, sentences }: Source): Sentence[] {
  const dates = documentDates(prompt.source);
  const latest = sentences.reduce((best, next) =>
    dates[next.document] >= dates[best.document] ? next : best,
  );
  return sentences.filter(({ document }) => document === latest.document);
}

/** By the sum over a sentence's terms of their tf-idf in the whole source. */
export function rankByTfidf({ sentences }: Source): Sentence[] {
  return byScore(sentences, new Tfidf(sentences).sums());
}

/** By cosine to the query. Cosine to the whole source breaks ties, and so decides when there is no query. */
export function rankByQuery(source: Source, longest = 1): Sentence[] {
  const space = new Tfidf(source.sentences, longest);
  const central = byScore(source.sentences, space.cosines(space.whole));
  const query = space.vectorOf(askedTerms(source));
  if (!query) return central;
  const cosines = space.cosines(query);
  return central.sort((a, b) => cosines[b.index] - cosines[a.index]);
}

/** All the sentences, or the most relevant ones if there are too many, in the source's order. */
export function sentencesToCluster(source: Source, most: number): Sentence[] {
  let room = most * CLUSTERED_WORDS_PER_SENTENCE;
  const { sentences } = source;
  if (sentences.length <= most && totalWords(sentences) <= room) return sentences;
  const kept: Sentence[] = [];
  for (const sentence of rankByQuery(source).slice(0, most)) {
    kept.push(sentence);
    room -= sentence.words.length;
    if (room <= 0) break;
  }
  return kept.sort((a, b) => a.index - b.index);
}
