// The linear term: Bayesian logistic regression, with weights = (1 + s) × prior weights + deviations. The
// factor s lets the votes rescale the starter's weights, down to 0. The deviations have a heavy-tailed prior
// whose variance is learnt from the training votes alone (MacKay, "Bayesian interpolation", 1992): with
// little evidence they stay near 0, and a metric that voters follow stands out from correlated ones.

import { USER_FAMILY } from '../../metrics/metric-space.ts';
import { sumBy } from '../../statistics/aggregates.ts';
import { Cholesky, zeroMatrix } from '../../statistics/cholesky.ts';
import { sigmoid } from '../../statistics/logistic.ts';
import { logLoss, type TrainingSet } from './training-set.ts';

const PRIOR_SCALE_VARIANCE = 0.5 ** 2;
/** A first guess at a deviation's variance, with the weight of one observation. */
const INITIAL_VARIANCE = 0.1 ** 2;
/** Larger for a user's score: it is expected to matter, and the starter has no weight for it. */
const SCORE_VARIANCE = 0.4 ** 2;
/** Of the Student's t prior on the deviations. */
const DEGREES_OF_FREEDOM = 3;

const NEWTON_STEPS = 12;
const VARIANCE_UPDATES = 2;
/** The Hessian only sets the direction of a step, so a sample of the rows is enough. */
const CURVATURE_ROWS = 2500;

/** Row by row: the scaled spreads that are ever nonzero, then the prior's margin. */
interface Design {
  size: number;
  values: Float32Array;
  labels: Uint8Array;
  weights: Float64Array;
}

function designOf(set: TrainingSet, rows: number[], active: number[], prior: readonly number[]): Design {
  const { scaled, width } = set.table;
  const size = active.length + 1;
  const values = new Float32Array(rows.length * size);
  rows.forEach((row, i) => {
    let margin = 0;
    for (let j = 0; j < active.length; j++) {
      const value = scaled[row * width + active[j]];
      values[i * size + j] = value;
      margin += value * prior[active[j]];
    }
    values[i * size + active.length] = margin;
  });
  const labels = Uint8Array.from(rows, (row) => set.labels[row]);
  return { size, values, labels, weights: Float64Array.from(rows, (row) => set.weights[row]) };
}

/** The weighted log loss at some coefficients, its gradient, and each row's second derivative. */
interface Point {
  coefficients: Float64Array;
  loss: number;
  gradient: Float64Array;
  secondDerivatives: Float64Array;
}

function evaluate({ size, values, labels, weights }: Design, coefficients: Float64Array): Point {
  const gradient = new Float64Array(size);
  const secondDerivatives = new Float64Array(labels.length);
  let loss = 0;
  for (let i = 0, at = 0; i < labels.length; i++, at += size) {
    let margin = values[at + size - 1];
    for (let j = 0; j < size; j++) margin += values[at + j] * coefficients[j];
    const p = sigmoid(margin);
    loss += weights[i] * logLoss(margin, labels[i]);
    secondDerivatives[i] = weights[i] * p * (1 - p);
    const residual = weights[i] * (p - labels[i]);
    for (let j = 0; j < size; j++) gradient[j] += residual * values[at + j];
  }
  return { coefficients, loss, gradient, secondDerivatives };
}

/** The loss's Hessian. */
function curvature({ size, values }: Design, secondDerivatives: Float64Array): Float64Array[] {
  const hessian = zeroMatrix(size);
  const diagonal = new Float64Array(size);
  const stride = Math.ceil(secondDerivatives.length / CURVATURE_ROWS);
  for (let i = 0, at = 0; i < secondDerivatives.length; i++, at += size) {
    for (let j = 0; j < size; j++) diagonal[j] += secondDerivatives[i] * values[at + j] * values[at + j];
    if (i % stride !== 0) continue;
    for (let j = 0; j < size; j++) {
      const row = hessian[j];
      const scaled = stride * secondDerivatives[i] * values[at + j];
      if (scaled !== 0) for (let k = 0; k <= j; k++) row[k] += scaled * values[at + k];
    }
  }
  for (const [j, row] of hessian.entries()) {
    // The sample may miss a metric that few pairs have.
    row[j] = Math.max(row[j], diagonal[j]);
    for (let k = 0; k < j; k++) hessian[k][j] = row[k];
  }
  return hessian;
}

/** The prior variance of each coefficient, and the one around which those of the built-in metrics lie. */
interface Priors {
  isScore: boolean[];
  variances: number[];
  shared: number;
}

function learnVariances(priors: Priors, means: Float64Array, covariance: Float64Array[]): void {
  const { isScore, variances } = priors;
  // How far the votes, and not the prior, determine each coefficient: from 0 to 1.
  const determined = covariance.map((row, j) => 1 - row[j] / variances[j]);
  let [squares, count] = [INITIAL_VARIANCE, 1];
  isScore.forEach((score, j) => {
    if (score) return;
    squares += (means[j] ** 2 * priors.shared) / variances[j];
    count += determined[j];
  });
  priors.shared = squares / count;
  isScore.forEach((score, j) => {
    const usual = score ? SCORE_VARIANCE : priors.shared;
    variances[j] = (DEGREES_OF_FREEDOM * usual + means[j] ** 2) / (DEGREES_OF_FREEDOM + determined[j]);
  });
}

/** The posterior mode under a quadratic model of the loss. It also updates the prior variances. */
function newtonTarget(design: Design, point: Point, priors: Priors): Float64Array {
  const hessian = curvature(design, point.secondDerivatives);
  const rightHandSide = hessian.map((row, j) =>
    row.reduce((sum, value, k) => sum + value * point.coefficients[k], -point.gradient[j]),
  );
  for (let update = 0; ; update++) {
    const precision = new Cholesky(hessian.map((row, j) => row.with(j, row[j] + 1 / priors.variances[j])));
    const mode = precision.solve(rightHandSide);
    if (update === VARIANCE_UPDATES) return mode;
    learnVariances(priors, mode, precision.inverse());
  }
}

/** One weight per column, from these rows alone. Without rows, it is the prior. */
export function fitLinear(set: TrainingSet, rows: number[], prior: readonly number[]): number[] {
  const { scaled, width } = set.table;
  const active = [...set.columns.keys()].filter((c) => rows.some((row) => scaled[row * width + c] !== 0));
  const design = designOf(set, rows, active, prior);
  const isScore = active.map((c) => set.columns[c].family === USER_FAMILY);
  const deviations = isScore.map((score) => (score ? SCORE_VARIANCE : INITIAL_VARIANCE));
  const priors = { isScore, variances: [...deviations, PRIOR_SCALE_VARIANCE], shared: INITIAL_VARIANCE };
  const cost = ({ loss, coefficients }: Point): number =>
    loss + sumBy(coefficients, (value, j) => value ** 2 / (2 * priors.variances[j]));
  let point = evaluate(design, new Float64Array(design.size));
  for (let step = 0; step < NEWTON_STEPS && active.length > 0; step++) {
    const from = point;
    point = evaluate(design, newtonTarget(design, from, priors));
    for (let halvings = 0; halvings < 20 && cost(point) > cost(from); halvings++) {
      const halfway = point.coefficients.map((value, j) => (value + from.coefficients[j]) / 2);
      point = evaluate(design, halfway);
    }
    // A tenth of one unit of log-likelihood is far below what the votes can tell apart.
    if (cost(from) - cost(point) < 0.1) break;
  }
  const weights = prior.map((weight) => weight * (1 + point.coefficients[active.length]));
  for (const [j, c] of active.entries()) weights[c] += point.coefficients[j];
  return weights;
}
