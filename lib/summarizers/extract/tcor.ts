import { LANES, lengthsOf, SparseRows } from './sparse-rows.ts';
import type { Tfidf, Weights } from './tfidf.ts';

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
  readonly #idf: Float64Array;
  readonly #perSentence: Float64Array;
  readonly #perTerm: Float64Array;

  constructor({ vectors, size }: Tfidf) {
    const sentencesOfTerm = Array.from({ length: size }, (): number[] => []);
    for (const [s, { ids }] of vectors.entries()) for (const id of ids) sentencesOfTerm[id].push(s);
    const counts = new Int32Array(size);
    this.#idf = new Float64Array(size);
    const corrections = sentencesOfTerm.map((sentences, term): Weights => {
      const partners: number[] = [];
      for (const s of sentences) for (const id of vectors[s].ids) if (counts[id]++ === 0) partners.push(id);
      this.#idf[term] = Math.log(size / partners.length);
      const ids = partners.filter((id) => counts[id] > 1);
      const values = ids.map((id) => 1 + Math.log(counts[id]) - counts[id]);
      for (const id of partners) counts[id] = 0;
      return { ids, values };
    });
    this.#termsBySentence = new SparseRows(vectors.map(({ ids }) => ones(ids)));
    this.#sentencesByTerm = new SparseRows(sentencesOfTerm.map(ones));
    this.#correction = new SparseRows(corrections);
    this.#perTerm = new Float64Array(LANES * size);
    this.#perSentence = new Float64Array(LANES * vectors.length);
  }

  /** Turns a block of texts' tf-idf vectors into their TCOR vectors, in place. */
  convert(block: Float64Array): Float64Array {
    return this.#weigh(this.#multiply(block));
  }

  /**
   * Turns a block of tf-idf vectors into probes, and gives the lengths of their TCOR vectors. A probe's dot
   * product with another text's tf-idf vector, which is short, is that of the two TCOR vectors, which are long.
   */
  toProbes(block: Float64Array): number[] {
    const lengths = lengthsOf(this.convert(block));
    this.#multiply(this.#weigh(block));
    return lengths;
  }

  #weigh(block: Float64Array): Float64Array {
    const idf = this.#idf;
    for (let k = 0; k < idf.length; k++) {
      for (let lane = 0; lane < LANES; lane++) block[LANES * k + lane] *= idf[k];
    }
    return block;
  }

  /** Multiplies by the matrix of 1 + ln c. */
  #multiply(block: Float64Array): Float64Array {
    this.#termsBySentence.addProduct(block, this.#perSentence.fill(0));
    this.#sentencesByTerm.addProduct(this.#perSentence, this.#perTerm.fill(0));
    block.set(this.#correction.addProduct(block, this.#perTerm));
    return block;
  }
}
