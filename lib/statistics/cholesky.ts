/** Solves systems of one symmetric, positive definite matrix, given by rows. */
export class Cholesky {
  readonly #lower: Float64Array[];

  constructor(matrix: readonly Float64Array[]) {
    const lower = matrix.map((row) => row.slice());
    for (const [i, row] of lower.entries()) {
      for (let j = 0; j <= i; j++) {
        const other = lower[j];
        let rest = row[j];
        for (let k = 0; k < j; k++) rest -= row[k] * other[k];
        row[j] = i === j ? Math.sqrt(rest) : rest / other[j];
      }
    }
    this.#lower = lower;
  }

  solve(target: ArrayLike<number>): Float64Array {
    const x = new Float64Array(target);
    for (let i = 0; i < x.length; i++) {
      const row = this.#lower[i];
      for (let k = 0; k < i; k++) x[i] -= row[k] * x[k];
      x[i] /= row[i];
    }
    for (let i = x.length - 1; i >= 0; i--) {
      const row = this.#lower[i];
      x[i] /= row[i];
      for (let k = 0; k < i; k++) x[k] -= row[k] * x[i];
    }
    return x;
  }

  inverse(): Float64Array[] {
    return this.#lower.map((row, i) => this.solve(row.map((_, j) => Number(i === j))));
  }
}

export function zeroMatrix(size: number): Float64Array[] {
  return Array.from({ length: size }, () => new Float64Array(size));
}
