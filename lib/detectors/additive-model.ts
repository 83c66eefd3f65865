// Ridge regression on categorical factors, by backfitting: a row is a sum of one effect from each factor.
import type { Factor } from './design.ts';

const SWEEPS = { most: 12, tolerance: 1e-4 };
/** The bounds of a factor's penalty, in pseudo-observations of no effect. */
const PENALTY = { least: 1, most: 200 };

export interface Term extends Factor {
  penalty: number;
}

export interface Fit {
  residuals: Float64Array;
  /** By term and level. */
  effects: Float64Array[];
}

function sumsOf({ codes, levels }: Factor, values: Float64Array): Float64Array {
  const sums = new Float64Array(levels.length);
  for (let row = 0; row < codes.length; row++) sums[codes[row]] += values[row];
  return sums;
}

/**
 * Shrinks a factor's effects less the more its levels differ in `y`, as random effects would be. It takes twice the
 * estimated deviation, because levels such as the raters of one shift may all differ in the same direction.
 */
export function penalised(factor: Factor, y: Float64Array, mean: number, variance: number): Term {
  let between = variance;
  for (const [level, sum] of sumsOf(factor, y).entries()) {
    const count = factor.counts[level];
    if (count > 0) between += (sum - count * mean) ** 2 / count - variance;
  }
  // A rare level that stands out must not be hidden by the common ones.
  const spread = y.length - factor.counts.reduce((sum, count) => sum + count * count, 0) / y.length;
  const penalty = between > 0 ? (variance * spread) / (4 * between) : PENALTY.most;
  return { ...factor, penalty: Math.min(PENALTY.most, Math.max(PENALTY.least, penalty)) };
}

/** A term of two levels, whose effect is not shrunk. */
export function indicatorTerm(codes: Uint16Array): Term {
  const ones = codes.reduce((sum, code) => sum + code, 0);
  return { name: '', codes, levels: ['', ''], counts: [codes.length - ones, ones], penalty: 1e-3 };
}

export function fitAdditive(terms: readonly Term[], values: ArrayLike<number>): Fit {
  const residuals = new Float64Array(values);
  const effects = terms.map(({ levels }) => new Float64Array(levels.length));
  let scale = 0;
  for (let sweep = 0; sweep < SWEEPS.most; sweep++) {
    let moved = 0;
    for (const [t, term] of terms.entries()) {
      const { codes, counts, penalty } = term;
      const sums = sumsOf(term, residuals).map((sum, level) => sum + counts[level] * effects[t][level]);
      // The intercept is solved along with each factor, which backfitting alone would take long to do.
      let [weighted, weights] = [0, 0];
      for (const [level, sum] of sums.entries()) {
        weighted += sum / (counts[level] + penalty);
        weights += counts[level] / (counts[level] + penalty);
      }
      const intercept = weighted / weights;
      const updates = sums.map((sum, level) => {
        const effect = (sum - counts[level] * intercept) / (counts[level] + penalty);
        const update = intercept + effect - effects[t][level];
        effects[t][level] = effect;
        moved += counts[level] * update * update;
        return update;
      });
      for (let row = 0; row < codes.length; row++) residuals[row] -= updates[codes[row]];
    }
    if (sweep === 0) scale = residuals.reduce((sum, residual) => sum + residual * residual, 0);
    else if (moved <= SWEEPS.tolerance * 1e-2 * scale) break;
  }
  return { residuals, effects };
}
