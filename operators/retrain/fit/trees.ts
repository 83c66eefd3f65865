import { unmirror } from '../../model/member.ts';
import { Booster, Matrix } from '../../model/xgboost.ts';
import type { TrainingSet } from './training-set.ts';

/** XGBoost's hyperparameters, by its own names, and the most rounds to boost for. */
export interface Recipe {
  rounds: number;
  parameters: Record<string, number>;
}

/**
 * A split's gain is on the scale of a χ² statistic, so `gamma` lets through only what the linear term
 * clearly missed. Few votes thus get few trees or none, with no votes set aside to decide it.
 */
export const DEFAULT_RECIPE: Recipe = {
  rounds: Number(process.env.X_R ?? 30),
  parameters: {
    max_depth: Number(process.env.X_D ?? 3),
    eta: Number(process.env.X_E ?? 0.15),
    gamma: Number(process.env.X_G ?? 3),
    lambda: Number(process.env.X_L ?? 10),
    alpha: 0,
    min_child_weight: Number(process.env.X_M ?? 3),
    subsample: 1,
    colsample_bytree: Number(process.env.X_C ?? 0.5),
  },
};

const BINS = 32;
/** Boosting ends after this many rounds in a row that found no split. */
const IDLE_ROUNDS = 3;

export interface Grown {
  trees: string | null;
  /** The linear term plus the trees, for every pair, held out or not. */
  margins: Float64Array;
}

/**
 * Boosts trees on each pair and its mirror image. Binning costs as much as seventy rounds, so all
 * members share one binned matrix, in which a held-out fold weighs nothing.
 */
export class TreeGrower implements Disposable {
  readonly #set: TrainingSet;
  readonly #matrix: Matrix;

  constructor(set: TrainingSet) {
    this.#set = set;
    this.#matrix = new Matrix(set.table.mirrored, 2 * set.table.width);
    this.#matrix.set(
      'label',
      this.#mirror(
        (row) => set.labels[row],
        (label) => 1 - label,
      ),
    );
    // The first round fixes the bins. Taken here, they do not depend on which member comes first.
    Booster.train(this.#matrix, { max_bin: BINS, max_depth: 1 }, 1)[Symbol.dispose]();
  }

  /** `carryOn` sees the margins after each round, and can stop the boosting early. */
  grow(
    linear: Float64Array,
    heldOutFold: number | null,
    recipe: Recipe,
    carryOn: (margins: Float64Array) => boolean = () => true,
  ): Grown {
    const { weights, folds } = this.#set;
    const weightOf = (row: number): number => (folds[row] === heldOutFold ? 0 : weights[row] / 2);
    this.#matrix.set(
      'weight',
      this.#mirror(weightOf, (weight) => weight),
    );
    this.#matrix.set(
      'base_margin',
      this.#mirror(
        (row) => linear[row],
        (margin) => -margin,
      ),
    );
    using booster = Booster.train(this.#matrix, { ...recipe.parameters, max_bin: BINS }, 0);
    const margins = linear.slice();
    let lastSplit = -1;
    for (let round = 0; round < recipe.rounds && round - lastSplit <= IDLE_ROUNDS; round++) {
      booster.boost(this.#matrix);
      const mirrored = booster.predict(this.#matrix);
      for (let row = 0; row < margins.length; row++) {
        const margin = unmirror(mirrored, row);
        if (folds[row] !== heldOutFold && Math.abs(margin - margins[row]) > 1e-4) lastSplit = round;
        margins[row] = margin;
      }
      if (!carryOn(margins)) break;
    }
    return lastSplit < 0 ? { trees: null, margins: linear } : { trees: booster.save(), margins };
  }

  [Symbol.dispose](): void {
    this.#matrix[Symbol.dispose]();
  }

  #mirror(valueAt: (row: number) => number, reflect: (value: number) => number): Float32Array {
    const values = new Float32Array(this.#matrix.rows);
    for (let row = 0; row < this.#set.table.rows; row++) {
      const value = valueAt(row);
      values[2 * row] = value;
      values[2 * row + 1] = reflect(value);
    }
    return values;
  }
}
