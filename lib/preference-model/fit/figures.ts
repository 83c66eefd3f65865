import type { FitFigures } from '../../../schemas/summary/fit.ts';
import { sum, sumBy } from '../../statistics/aggregates.ts';
import { auc } from '../../statistics/auc.ts';
import { byRequest } from '../../statistics/by-request.ts';
import { shareInterval } from '../../statistics/interval.ts';
import { sigmoid } from '../../statistics/logistic.ts';
import { logLoss } from './training-set.ts';

/** One decisive vote, with the margin from a model that had not seen its request. */
export interface Outcome {
  request: string;
  /** 1 where a was preferred. */
  label: number;
  margin: number;
  /** The characters of a, less those of b. */
  longerBy: number;
}

const CALIBRATION_BINS = 10;

/** 1 if a signed score favours a, 0 if it favours b, and 0.5 if it is 0 or missing. */
function pickOfA(score: number): number {
  return score ? Number(score > 0) : 0.5;
}

export function correctness(score: number, label: number): number {
  return label ? pickOfA(score) : 1 - pickOfA(score);
}

const isCorrect = ({ margin, label }: Outcome): number => correctness(margin, label);

/** The model is symmetric, so the bins are of confidence in its pick, whichever side that is. */
function calibrationError(outcomes: readonly Outcome[]): number {
  const ranked = outcomes.toSorted((x, y) => Math.abs(x.margin) - Math.abs(y.margin));
  const residual = (one: Outcome): number => isCorrect(one) - sigmoid(Math.abs(one.margin));
  let error = 0;
  for (let bin = 0; bin < CALIBRATION_BINS; bin++) {
    const [start, end] = [bin, bin + 1].map((edge) => Math.round((edge * ranked.length) / CALIBRATION_BINS));
    error += Math.abs(sumBy(ranked.slice(start, end), residual));
  }
  return error / ranked.length;
}

export function figuresOf(outcomes: readonly Outcome[]): FitFigures {
  const count = outcomes.length;
  const accuracy = sumBy(outcomes, isCorrect) / count;
  const requests = byRequest(outcomes);
  const squares = sumBy(requests, (own) => sumBy(own, (one) => isCorrect(one) - accuracy) ** 2);
  const variance = ((squares / count ** 2) * requests.length) / Math.max(requests.length - 1, 1);
  const interval = shareInterval({ value: accuracy, variance, requests: requests.length, trials: count });

  // In sets of chosen and rejected texts a always wins. Their mirror images supply the other class.
  const mirror = (one: Outcome): Outcome => ({ ...one, margin: -one.margin, label: 1 - one.label });
  const oneSided = outcomes.every(({ label }) => label === outcomes[0].label);
  const classed = oneSided ? [...outcomes, ...outcomes.map(mirror)] : outcomes;
  const [margins, labels] = [classed.map(({ margin }) => margin), classed.map(({ label }) => label)];
  const [picked, chosen] = [sumBy(margins, pickOfA), sum(labels)];
  const both = sumBy(classed, ({ margin, label }) => label * pickOfA(margin));
  return {
    accuracy,
    accuracyLow: interval.low,
    accuracyHigh: interval.high,
    precision: both / picked || 0,
    recall: both / chosen,
    f1: (2 * both) / (picked + chosen),
    auc: auc(margins, labels),
    logLoss: sumBy(outcomes, ({ margin, label }) => logLoss(margin, label)) / count,
    calibrationError: calibrationError(outcomes),
    longerWins: sumBy(outcomes, ({ longerBy, label }) => correctness(longerBy, label)) / count,
  };
}
