// Turns pairs into the units of a prediction-powered estimate, with the judges and the scorer as predictors.
import { PlumblineError } from '../../../schemas/errors/index.ts';
import { SCORER } from '../../../schemas/names.ts';
import { mean, mostCommonFirst, sumBy } from '../../statistics/aggregates.ts';
import type { PpiEstimate, Unit } from '../../statistics/prediction-powered.ts';
import { pearson } from '../../statistics/ranks.ts';
import { type CandidatePair, coverageOf } from '../candidate-pairs.ts';

const MOST_JUDGES = 8;
/** Both in standard errors. */
const CLEAR_DIFFERENCE = 2.5;
const SUSPECT_IMBALANCE = 3.5;

export interface Predictor {
  name: string;
  /** NaN where it has no prediction. */
  of(pair: CandidatePair): number;
}

/** Skips NaN values; NaN if all are. */
export function meanOf<Item>(items: readonly Item[], numberOf: (item: Item) => number): number {
  return mean(items.map(numberOf).filter((value) => !Number.isNaN(value)));
}

const isVoted = ({ outcomes }: CandidatePair): boolean => outcomes.length > 0;
const outcomeOf = ({ outcomes }: CandidatePair): number => meanOf(outcomes, ({ value }) => value);

export function requireJudge(name: string, pairs: readonly CandidatePair[]): void {
  if (pairs.some(({ picks }) => picks.has(name))) return;
  throw new PlumblineError('unknown-judge', `No pair of the two systems has ${JSON.stringify(name)}.`);
}

/** The judge with most coverage, then the scorer, then other judges. Outcomes do not affect the order. */
export function choosePredictors(
  pairs: readonly CandidatePair[],
  asked: readonly string[] | undefined,
): string[] {
  const covered = coverageOf(pairs);
  for (const name of asked ?? []) requireJudge(name, pairs);
  const voted = mostCommonFirst(coverageOf(pairs.filter(isVoted)));
  const judges = [...new Set(asked ?? [...voted, ...mostCommonFirst(covered)])].filter(
    (name) => name !== SCORER,
  );
  return judges.slice(0, MOST_JUDGES).toSpliced(1, 0, ...(covered.has(SCORER) ? [SCORER] : []));
}

/**
 * Whether people vote differently on the pairs that a judge covers, which would bias the estimate. Only a
 * clear difference is corrected for, since the correction relies on few votes and widens the interval.
 */
function coverageMatters(name: string, pairs: readonly CandidatePair[]): boolean {
  const voted = pairs.filter(isVoted);
  const covered = voted.map(({ picks }) => Number(picks.has(name)));
  return Math.abs(pearson(covered, voted.map(outcomeOf))) * Math.sqrt(voted.length) > CLEAR_DIFFERENCE;
}

export function predictorsOf(names: readonly string[], pairs: readonly CandidatePair[]): Predictor[] {
  const picks = names.map((name): Predictor => ({ name, of: (pair) => pair.picks.get(name) ?? Number.NaN }));
  const coverages = names
    .filter((name) => coverageMatters(name, pairs))
    .map((name): Predictor => ({ name, of: (pair) => Number(pair.picks.has(name)) }));
  // A score's margin says how sure it is. Bounded, so that one wild score cannot sway the fit.
  const margins = names.slice(0, 2).map((name): Predictor => {
    const spreadOf = ({ spreads }: CandidatePair): number => spreads.get(name) ?? Number.NaN;
    const typical = meanOf(pairs, (pair) => Math.abs(spreadOf(pair)));
    return { name, of: (pair) => Math.tanh(spreadOf(pair) / typical) };
  });
  return [...picks, ...coverages, ...margins];
}

export function unitOf(pairs: readonly CandidatePair[], predictors: readonly Predictor[]): Unit {
  const predict = (some: readonly CandidatePair[]): number[] => predictors.map(({ of }) => meanOf(some, of));
  const voted = pairs.filter(isVoted);
  const value = meanOf(voted, outcomeOf);
  const trials = sumBy(voted, ({ outcomes }) => outcomes.length);
  return {
    predictions: predict(pairs),
    label: trials > 0 ? { value, trials, predictions: predict(voted) } : null,
  };
}

export function samplingWarnings(estimate: PpiEstimate | null, predictors: readonly Predictor[]): string[] {
  const skewed = estimate?.predictors.find(({ imbalance }) => Math.abs(imbalance) > SUSPECT_IMBALANCE);
  if (skewed === undefined) return [];
  return [
    `The voted pairs are not a random sample: they differ from the rest by ${JSON.stringify(predictors[skewed.index].name)}. The estimate corrects for what the predictions show, and no more. Choose the next pairs with \`plumbline sample\`.`,
  ];
}
