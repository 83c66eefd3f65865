import type { Estimate } from '../../schemas/summary/findings.ts';
import { clamp, sum, sumBy } from './aggregates.ts';
import { Cholesky } from './cholesky.ts';
import { oneLook, shareInterval } from './interval.ts';

/** One independent unit, such as a request. */
export interface Unit {
  /** Each predictor's value for the whole unit; NaN where it has none. */
  predictions: readonly number[];
  /** The true value, from 0 to 1, with the predictions for the labelled part of the unit. */
  label: { value: number; trials: number; predictions: readonly number[] } | null;
}

/** A mean by prediction-powered inference (PPI). */
export interface PpiEstimate extends Estimate {
  /** With n labelled units the variance is about `perLabel` / n + `floor`. Only more units lower the floor. */
  perLabel: number;
  floor: number;
  /** The predictors in use. `imbalance` is how far the labelled units differ in one, in standard errors. */
  predictors: { index: number; imbalance: number }[];
}

/** Each weight is learned from the labels, and adds noise of its own. */
const LABELS_PER_PREDICTOR = 15;
/** A weight that rests on fewer labels than this would fit their noise. */
const MIN_SUPPORT = 5;

interface Column {
  index: number;
  /** Over the labelled units: the prediction less its mean over all units, or 0 without one. */
  centred: number[];
  covered: boolean[];
  /** Over all the units that have a prediction. */
  mean: number;
  count: number;
  imbalance: number;
}

const dot = (x: ArrayLike<number>, y: readonly number[]): number => sumBy(y, (value, i) => value * x[i]);

function columnOf(index: number, units: readonly Unit[], labels: NonNullable<Unit['label']>[]): Column {
  const known = units.map(({ predictions }) => predictions[index]).filter(Number.isFinite);
  const mean = sum(known) / known.length;
  const variance = sumBy(known, (value) => (value - mean) ** 2) / known.length;
  const covered = labels.map(({ predictions }) => Number.isFinite(predictions[index]));
  const centred = labels.map(({ predictions }, i) => (covered[i] ? predictions[index] - mean : 0));
  const imbalance = sum(centred) / Math.sqrt(variance * covered.filter(Boolean).length);
  return { index, centred, covered, mean, count: known.length, imbalance };
}

/** In order, the columns that add something to those before them, on more than a few labels (Gram-Schmidt). */
function informative(columns: readonly Column[], size: number): Column[] {
  const basis = [new Array<number>(size).fill(1 / Math.sqrt(size))];
  return columns.filter(({ centred }): boolean => {
    if (basis.length > size / LABELS_PER_PREDICTOR) return false;
    let rest = centred;
    for (const axis of basis) {
      const along = dot(axis, rest);
      rest = rest.map((value, i) => value - along * axis[i]);
    }
    const squares = dot(rest, rest);
    const support = squares ** 2 / sumBy(rest, (value) => value ** 4);
    if (!(squares > 1e-9 * dot(centred, centred) && support >= MIN_SUPPORT)) return false;
    basis.push(rest.map((value) => value / Math.sqrt(squares)));
    return true;
  });
}

/**
 * The mean of the true value over all units, from the labels of a few and the predictions for all
 * (prediction-powered inference, with the weights tuned as in PPI++, arXiv 2311.01453).
 *
 * The labels are regressed on the predictions, centred on their means over all units; the intercept is the
 * estimate. A predictor's bias cancels in the centring, and a useless one gets no weight. Predictors come in
 * order of trust, since few labels can only afford the first few. There must be at least two labels.
 */
export function predictionPowered(units: readonly Unit[], critical = oneLook): PpiEstimate {
  const labels = units.flatMap(({ label }) => label ?? []);
  const size = labels.length;
  const offered = units[0].predictions.map((_, index) => columnOf(index, units, labels));
  const columns = informative(offered, size);
  const design = [labels.map(() => 1), ...columns.map(({ centred }) => centred)];
  const rows = labels.map((_, i) => design.map((column) => column[i]));
  const gram = new Cholesky(design.map((x) => Float64Array.from(design, (y) => dot(x, y))));
  const values = labels.map(({ value }) => value);
  const coefficients = gram.solve(design.map((column) => dot(column, values)));

  const solved = rows.map((row) => gram.solve(row));
  // Residuals understate the error, so each is scaled up by its leverage (HC2).
  const errors = rows.map((row, i) => {
    const leverage = Math.min(dot(solved[i], row), 0.9);
    return (solved[i][0] * (values[i] - dot(coefficients, row))) / Math.sqrt(1 - leverage);
  });
  const fromLabels = dot(errors, errors);

  // The means that the predictions were centred on are estimates too, and share their units.
  const shifts = columns.map(({ index, covered, mean, count }, k) => {
    const sensitivity = coefficients[k + 1] * sumBy(solved, (row, i) => (covered[i] ? row[0] : 0));
    return { index, mean, scale: sensitivity / count };
  });
  const influences = units.map(({ predictions }) =>
    sumBy(shifts, ({ index, mean, scale }) => scale * (predictions[index] - mean) || 0),
  );
  const floor = dot(influences, influences);

  const value = clamp(coefficients[0], 0, 1);
  const trials = sumBy(labels, (label) => label.trials);
  return {
    ...shareInterval({ value, variance: fromLabels + floor, requests: size, trials }, critical),
    perLabel: fromLabels * size,
    floor,
    predictors: columns.map(({ index, imbalance }) => ({ index, imbalance })),
  };
}
