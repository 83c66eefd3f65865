import type { Weights } from './tfidf.ts';

/**
 * A block is this many dense vectors, interleaved: entry k of vector v is at `LANES * k + v`. A product
 * is bound by reading the matrix, so four vectors cost little more than one.
 */
export const LANES = 4;

/** Up to LANES sparse vectors as a block. */
export function blockOf(vectors: readonly Weights[], size: number): Float64Array {
  const block = new Float64Array(LANES * size);
  vectors.forEach(({ ids, values }, lane) => {
    for (let i = 0; i < ids.length; i++) block[LANES * ids[i] + lane] = values[i];
  });
  return block;
}

export function lengthsOf(block: Float64Array): number[] {
  return Array.from({ length: LANES }, (_, lane) => {
    let squares = 0;
    for (let i = lane; i < block.length; i += LANES) squares += block[i] * block[i];
    return Math.sqrt(squares);
  });
}

/** The rows of a sparse matrix, end to end. */
export class SparseRows {
  readonly #starts: Int32Array;
  /** Where each entry's column starts in a block. */
  readonly #offsets: Int32Array;
  readonly #values: Float64Array;

  constructor(rows: readonly Weights[]) {
    this.#starts = new Int32Array(rows.length + 1);
    for (const [r, { ids }] of rows.entries()) this.#starts[r + 1] = this.#starts[r] + ids.length;
    this.#offsets = new Int32Array(this.#starts[rows.length]);
    this.#values = new Float64Array(this.#offsets.length);
    rows.forEach(({ ids, values }, r) => {
      for (let i = 0; i < ids.length; i++) this.#offsets[this.#starts[r] + i] = LANES * ids[i];
      this.#values.set(values, this.#starts[r]);
    });
  }

  /** Adds this matrix times a block to `sum`, for as many rows as `sum` has room for. */
  addProduct(block: Float64Array, sum: Float64Array): Float64Array {
    const [starts, offsets, values] = [this.#starts, this.#offsets, this.#values];
    for (let r = 0; LANES * r < sum.length; r++) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let i = starts[r], end = starts[r + 1]; i < end; i++) {
        const at = offsets[i];
        const value = values[i];
        a += value * block[at];
        b += value * block[at + 1];
        c += value * block[at + 2];
        d += value * block[at + 3];
      }
      sum[LANES * r] += a;
      sum[LANES * r + 1] += b;
      sum[LANES * r + 2] += c;
      sum[LANES * r + 3] += d;
    }
    return sum;
  }
}
