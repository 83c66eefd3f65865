import { lengthOf, type Tfidf, type Weights } from './tfidf.ts';

/** The rows of a sparse matrix, end to end. */
class SparseRows {
  readonly #starts: Int32Array;
  readonly #ids: Int32Array;
  readonly #values: Float64Array;

  constructor(rows: readonly Weights[]) {
    this.#starts = new Int32Array(rows.length + 1);
    for (const [r, { ids }] of rows.entries()) this.#starts[r + 1] = this.#starts[r] + ids.length;
    this.#ids = new Int32Array(this.#starts[rows.length]);
    this.#values = new Float64Array(this.#ids.length);
    rows.forEach(({ ids, values }, r) => {
      this.#ids.set(ids, this.#starts[r]);
      this.#values.set(values, this.#starts[r]);
    });
  }

  /** Adds each row, times its factor, to `sum`. */
  addTo(sum: Float64Array, factors: Float64Array): void {
    const [starts, ids, values] = [this.#starts, this.#ids, this.#values];
    for (let r = 0; r < factors.length; r++) {
      const factor = factors[r];
      if (factor === 0) continue;
      for (let i = starts[r], end = starts[r + 1]; i < end; i++) sum[ids[i]] += factor * values[i];
    }
  }
}

function ones(ids: number[]): Weights {
  return { ids, values: ids.map(() => 1) };
}

/**
 * Term co-occurrence vectors (Luna-Tlatelpa et al., equations 1 to 3). Term k's weight in the vector of
 * term j is (1 + ln c) · ln(|T| / T_k), where c sentences hold both and T_k terms occur with k. A text's
 * vector is the sum of its terms' vectors, each times its tf-idf.
 *
 * The matrix of 1 + ln c is never stored. With B the sentences' incidence matrix, c is BᵀB, and 1 + ln c
 * differs from c only where c > 1. So B, its transpose and that small correction stand for it.
 */
export class Tcor {
  readonly #termsBySentence: SparseRows;
  readonly #sentencesByTerm: SparseRows;
  readonly #correction: SparseRows;
  /** ln(|T| / T_k). */
  readonly #rarity: Float64Array;
  readonly #perSentence: Float64Array;

  constructor({ vectors, size }: Tfidf) {
    const holders = Array.from({ length: size }, (): number[] => []);
    for (const [s, { ids }] of vectors.entries()) for (const id of ids) holders[id].push(s);
    const counts = new Int32Array(size);
    this.#rarity = new Float64Array(size);
    const corrections = holders.map((sentences, term): Weights => {
      const partners: number[] = [];
      for (const s of sentences) for (const id of vectors[s].ids) if (counts[id]++ === 0) partners.push(id);
      this.#rarity[term] = Math.log(size / partners.length);
      const ids = partners.filter((id) => counts[id] > 1);
      const values = ids.map((id) => 1 + Math.log(counts[id]) - counts[id]);
      for (const id of partners) counts[id] = 0;
      return { ids, values };
    });
    this.#termsBySentence = new SparseRows(vectors.map(({ ids }) => ones(ids)));
    this.#sentencesByTerm = new SparseRows(holders.map(ones));
    this.#correction = new SparseRows(corrections);
    this.#perSentence = new Float64Array(vectors.length);
  }

  /** The TCOR vector of a text, from its tf-idf vector. */
  vectorOf(tfidf: Float64Array): Float64Array {
    return this.#weigh(this.#spread(tfidf));
  }

  /**
   * The length of a text's TCOR vector, and a probe: its dot product with another text's tf-idf vector
   * is that of the two TCOR vectors. A sentence has a dozen terms, and its TCOR vector has thousands.
   */
  probe(tfidf: Float64Array): { probe: Float64Array; length: number } {
    const vector = this.vectorOf(tfidf);
    const length = lengthOf(vector);
    return { probe: this.#spread(this.#weigh(vector)), length };
  }

  #weigh(vector: Float64Array): Float64Array {
    for (let k = 0; k < vector.length; k++) vector[k] *= this.#rarity[k];
    return vector;
  }

  /** Multiplies by the matrix of 1 + ln c. */
  #spread(vector: Float64Array): Float64Array {
    const product = new Float64Array(vector.length);
    this.#sentencesByTerm.addTo(this.#perSentence.fill(0), vector);
    this.#termsBySentence.addTo(product, this.#perSentence);
    this.#correction.addTo(product, vector);
    return product;
  }
}
