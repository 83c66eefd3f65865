import { sumBy } from '../../statistics/aggregates.ts';
import { Ngrams } from '../../text/ngrams.ts';
import type { Sentence } from '../source.ts';

/** A sparse vector. */
export interface Weights {
  ids: number[];
  values: number[];
}

function dot({ ids, values }: Weights, dense: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < ids.length; i++) sum += values[i] * dense[ids[i]];
  return sum;
}

function norm(values: ArrayLike<number>): number {
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += values[i] * values[i];
  return Math.sqrt(squares);
}

/**
 * Sentences as tf-idf vectors over their terms, or over runs of up to `longest` terms. Each sentence is a
 * document, and idf is ln(1 + N / df), so that a term in every sentence still counts.
 */
export class Tfidf {
  readonly size: number;
  readonly vectors: Weights[] = [];
  readonly idf: Float64Array;
  /** For each term, the number of sentences that hold it. */
  readonly documentFrequency: Int32Array;
  /** The vector of all the sentences together. */
  readonly whole: Float64Array;
  readonly #ngrams: Ngrams;

  constructor(sentences: readonly Pick<Sentence, 'terms'>[], longest = 1) {
    const all = new Int32Array(sumBy(sentences, ({ terms }) => terms.length));
    const starts = [0];
    sentences.forEach(({ terms }, s) => {
      all.set(terms, starts[s]);
      starts.push(starts[s] + terms.length);
    });
    this.#ngrams = new Ngrams(all, longest);
    this.size = this.#ngrams.size;
    this.documentFrequency = new Int32Array(this.size);
    const counts = new Int32Array(this.size);
    for (let s = 0; s < sentences.length; s++) {
      const ids: number[] = [];
      this.#ngrams.at.forEach((runs, extra) => {
        for (let i = starts[s]; i + extra < starts[s + 1]; i++)
          if (counts[runs[i]]++ === 0) ids.push(runs[i]);
      });
      this.vectors.push({ ids, values: ids.map((id) => counts[id]) });
      for (const id of ids) {
        this.documentFrequency[id]++;
        counts[id] = 0;
      }
    }
    // A run that only occurs across two sentences has a document frequency of 0, and no weight.
    this.idf = new Float64Array(this.documentFrequency).map(
      (held) => held && Math.log(1 + sentences.length / held),
    );
    this.whole = new Float64Array(this.size);
    for (const { ids, values } of this.vectors) {
      for (let i = 0; i < ids.length; i++) {
        values[i] *= this.idf[ids[i]];
        this.whole[ids[i]] += values[i];
      }
    }
  }

  /** −1 for a term that no sentence holds. */
  idOf(term: number): number {
    return this.#ngrams.idOf(term);
  }

  /** The vector of other terms, such as a query's; null if the sentences hold none of them. */
  vectorOf(terms: Int32Array): Float64Array | null {
    const vector = new Float64Array(this.size);
    for (const runs of this.#ngrams.find(terms, this.#ngrams.at.length)) {
      for (const id of runs) if (id >= 0) vector[id] += this.idf[id];
    }
    return vector.some(Boolean) ? vector : null;
  }

  /** Each sentence's cosine to a vector. */
  cosines(to: Float64Array): number[] {
    const length = norm(to);
    return this.vectors.map((vector) => dot(vector, to) / (norm(vector.values) * length || 1));
  }

  /** For each sentence, the sum over its terms of their tf-idf in all the sentences together. */
  sums(): number[] {
    return this.vectors.map(({ ids }) => sumBy(ids, (id) => this.whole[id]));
  }

  dense(sentence: number): Float64Array {
    const vector = new Float64Array(this.size);
    const { ids, values } = this.vectors[sentence];
    for (let i = 0; i < ids.length; i++) vector[ids[i]] = values[i];
    return vector;
  }
}
