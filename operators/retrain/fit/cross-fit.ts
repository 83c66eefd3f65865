import { linearMargins } from '../../model/member.ts';
import { FOLDS, type Member, type ModelFile } from '../../model/model-file.ts';
import { bindColumns } from '../../model/pair-table.ts';
import { sigmoid } from '../../statistics/logistic.ts';
import { fitLinear } from './linear.ts';
import { rowsWhere, type TrainingSet } from './training-set.ts';
import { DEFAULT_RECIPE, type Recipe, type TreeGrower } from './trees.ts';

export interface CrossFit {
  /** Member k owes nothing to the votes of fold k: not through its prior, a search or a calibration. */
  members: Member[];
  /** Per member, its linear term for every pair. */
  linear: Float64Array[];
  /** Per pair, the margin of the member that left it out. */
  margins: Float64Array;
}

function fitWeights(
  set: TrainingSet,
  prior: ModelFile | null,
  heldOutFold: number | null,
): Member['weights'] {
  const member = heldOutFold === null ? prior?.whole : prior?.withoutFold[heldOutFold];
  const positions = bindColumns(set.columns, prior?.columns ?? []);
  const fit = (sourceless: 0 | 1): number[] =>
    fitLinear(
      set,
      rowsWhere(set, (row) => set.folds[row] !== heldOutFold && set.table.sourceless[row] === sourceless),
      positions.map((c) => member?.weights[sourceless][c] ?? 0),
    );
  return [fit(0), fit(1)];
}

/** Always by the default recipe: a searched one was chosen on these very folds, and would flatter them. */
export function crossFit(set: TrainingSet, grower: TreeGrower, prior: ModelFile | null): CrossFit {
  const fit: CrossFit = { members: [], linear: [], margins: new Float64Array(set.table.rows) };
  for (let fold = 0; fold < FOLDS; fold++) {
    const weights = fitWeights(set, prior, fold);
    const linear = linearMargins(set.table, weights);
    const { trees, margins } = grower.grow(linear, fold, DEFAULT_RECIPE);
    fit.members.push({ weights, trees, slope: 1 });
    fit.linear.push(linear);
    for (let row = 0; row < margins.length; row++)
      if (set.folds[row] === fold) fit.margins[row] = margins[row];
  }
  return fit;
}

/** The prior on the calibration slope is 1 ± 0.2: a few votes cannot move it far. */
const SLOPE_PRECISION = 1 / 0.2 ** 2;

/** Platt scaling on held-out margins. It has no intercept, which would break the symmetry. */
export function calibrationSlope({ labels, weights }: TrainingSet, margins: Float64Array): number {
  let slope = 1;
  for (let step = 0; step < 8; step++) {
    let [gradient, curvature] = [SLOPE_PRECISION * (slope - 1), SLOPE_PRECISION];
    margins.forEach((margin, row) => {
      const p = sigmoid(slope * margin);
      gradient += weights[row] * (p - labels[row]) * margin;
      curvature += weights[row] * p * (1 - p) * margin ** 2;
    });
    slope = Math.min(2, Math.max(0.25, slope - gradient / curvature));
  }
  return slope;
}

/** The member that learns from every vote, calibrated on the margins of those that did not. */
export function fitWhole(
  set: TrainingSet,
  grower: TreeGrower,
  prior: ModelFile | null,
  recipe: Recipe,
  { margins }: CrossFit,
): Member {
  const weights = fitWeights(set, prior, null);
  const { trees } = grower.grow(linearMargins(set.table, weights), null, recipe);
  return { weights, trees, slope: calibrationSlope(set, margins) };
}
