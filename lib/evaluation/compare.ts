import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { SCORER } from '../../schemas/names.ts';
import type { PredictorUse, Verdict } from '../../schemas/verdict.ts';
import { mean, mostCommonFirst, sumBy } from '../statistics/aggregates.ts';
import { byRequest } from '../statistics/by-request.ts';
import { Z_95 } from '../statistics/interval.ts';
import { type PpiEstimate, predictionPowered, type Unit } from '../statistics/prediction-powered.ts';
import { pearson } from '../statistics/ranks.ts';
import { type CandidatePair, coverageOf, findCandidatePairs } from './candidate-pairs.ts';
import type { VotedPair } from './voted-pair.ts';

/** The fewest voted requests on which the gate gives a verdict. */
const GATE_REQUESTS = 10;
const MOST_JUDGES = 8;
/** The normal quantile for a power of 80%. */
const Z_POWER = 0.8416;
/** The smallest gap from 50% that `moreVotes` plans for: the votes needed grow without bound near 0. */
const SMALLEST_GAP = 0.02;
/** The gap to plan for before there is an estimate. */
const DEFAULT_GAP = 0.1;
/** Both in standard errors. */
const CLEAR_DIFFERENCE = 2.5;
const SUSPECT_IMBALANCE = 3.5;

interface Predictor {
  name: string;
  /** NaN where it has no prediction. */
  of(pair: CandidatePair): number;
}

/** Skips NaN values; NaN if all are. */
function meanOf<Item>(items: readonly Item[], numberOf: (item: Item) => number): number {
  return mean(items.map(numberOf).filter((value) => !Number.isNaN(value)));
}

const isVoted = ({ outcomes }: CandidatePair): boolean => outcomes.length > 0;
const outcomeOf = ({ outcomes }: CandidatePair): number => meanOf(outcomes, Number);

/** The judge with most coverage, then the scorer, then other judges. Outcomes do not affect the order. */
function choosePredictors(pairs: readonly CandidatePair[], asked: readonly string[] | undefined): string[] {
  const covered = coverageOf(pairs);
  const unknown = asked?.find((name) => !covered.has(name));
  if (unknown !== undefined) {
    throw new PlumblineError('unknown-judge', `No pair of the two systems has ${JSON.stringify(unknown)}.`);
  }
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

function predictorsOf(names: readonly string[], pairs: readonly CandidatePair[]): Predictor[] {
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

function unitOf(pairs: readonly CandidatePair[], predictors: readonly Predictor[]): Unit {
  const predict = (some: readonly CandidatePair[]): number[] => predictors.map(({ of }) => meanOf(some, of));
  const voted = pairs.filter(isVoted);
  const value = meanOf(voted, outcomeOf);
  const trials = sumBy(voted, ({ outcomes }) => outcomes.length);
  return {
    predictions: predict(pairs),
    label: trials > 0 ? { value, trials, predictions: predict(voted) } : null,
  };
}

/** The total of voted requests needed for the interval to exclude 50%, if the gap is real. */
function requestsNeeded(estimate: PpiEstimate | null, gap: number, available: number): number {
  const { perLabel, floor } = estimate ?? { perLabel: 0.25, floor: 0 };
  const target = (gap / (Z_95 + Z_POWER)) ** 2;
  const within = perLabel / (target - floor);
  // Beyond the available requests, each new vote adds a pair too, which also lowers the variance floor.
  return within > 0 && within <= available ? within : (perLabel + floor * available) / target;
}

function warningsOf(estimate: PpiEstimate | null, predictors: readonly Predictor[]): string[] {
  const skewed = estimate?.predictors.find(({ imbalance }) => Math.abs(imbalance) > SUSPECT_IMBALANCE);
  if (skewed === undefined) return [];
  return [
    `The voted pairs are not a random sample: they differ from the rest by ${JSON.stringify(predictors[skewed.index].name)}. The estimate corrects for what the predictions show, and no more. Choose the next pairs with \`plumbline sample\`.`,
  ];
}

/** The release gate: does `candidate` beat `config.anchor`? Predictions must not have seen the votes. */
export function compareSystems(
  stored: Iterable<VotedPair>,
  config: Config,
  { candidate, judges }: { candidate: string; judges?: readonly string[] },
): Verdict {
  const pairs = findCandidatePairs(stored, candidate, config);
  const names = choosePredictors(pairs, judges);
  const predictors = predictorsOf(names, pairs);
  const units = byRequest(pairs).map((ofRequest) => unitOf(ofRequest, predictors));
  const labels = units.flatMap(({ label }) => label ?? []);
  const enough = labels.length >= GATE_REQUESTS;
  const estimate = enough ? predictionPowered(units) : null;
  const alone = enough ? predictionPowered(labels.map((label) => ({ label, predictions: [] }))) : null;

  let verdict: Verdict['verdict'] = 'undecided';
  if (estimate && estimate.low > 0.5) verdict = 'better';
  if (estimate && estimate.high < 0.5) verdict = 'worse';
  const plannedGap = estimate ? Math.max(Math.abs(estimate.value - 0.5), SMALLEST_GAP) : DEFAULT_GAP;
  const needed = requestsNeeded(estimate, plannedGap, units.length);
  const moreVotes = Math.max(GATE_REQUESTS, Number(Math.ceil(needed - labels.length).toPrecision(2)));

  return {
    format: 1,
    anchor: config.anchor,
    candidate,
    verdict,
    winRate: estimate?.value ?? null,
    low: estimate?.low ?? null,
    high: estimate?.high ?? null,
    votesAlone: alone && { value: alone.value, low: alone.low, high: alone.high },
    pairs: pairs.length,
    requests: units.length,
    votes: sumBy(labels, ({ trials }) => trials),
    votedRequests: labels.length,
    targetedVotes: sumBy(pairs, ({ targetedVotes }) => targetedVotes),
    predictors: names.map(
      (name, index): PredictorUse => ({
        name,
        coverage: pairs.filter(({ picks }) => picks.has(name)).length / pairs.length,
        winRate: meanOf(units, ({ predictions }) => predictions[index]),
        used: estimate?.predictors.some((used) => predictors[used.index].name === name) ?? false,
      }),
    ),
    moreVotes: verdict === 'undecided' ? moreVotes : 0,
    plannedGap,
    warnings: warningsOf(estimate, predictors),
  };
}
