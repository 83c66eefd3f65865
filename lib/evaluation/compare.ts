import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { SCORER } from '../../schemas/names.ts';
import type { PredictorUse, Verdict } from '../../schemas/verdict.ts';
import { mean, sumBy } from '../statistics/aggregates.ts';
import { byRequest } from '../statistics/by-request.ts';
import { commonestFirst } from '../statistics/counts.ts';
import { Z_95 } from '../statistics/interval.ts';
import { type PoweredMean, predictionPowered, type Unit } from '../statistics/prediction-powered.ts';
import { pearson } from '../statistics/ranks.ts';
import { coverageOf, type Duel, findDuels } from './duels.ts';
import type { VotedPair } from './voted-pair.ts';

/** A gate that stops a release should rest on more than a handful of requests. */
const GATE_REQUESTS = 10;
const MOST_JUDGES = 8;
/** The normal quantile for a power of 80%. */
const Z_POWER = 0.8416;
/** No plan aims at a gap under this, since the votes that it takes grow without bound. */
const SMALLEST_GAP = 0.02;
/** With no estimate yet, the plan aims at this. */
const USUAL_GAP = 0.1;
/** Both in standard errors. */
const CLEAR_DIFFERENCE = 2.5;
const SUSPECT_IMBALANCE = 3.5;

interface Predictor {
  name: string;
  /** NaN where it says nothing. */
  of(duel: Duel): number;
}

/** Of the values that are there; NaN with none. */
function meanOf<Item>(items: readonly Item[], numberOf: (item: Item) => number): number {
  return mean(items.map(numberOf).filter((value) => !Number.isNaN(value)));
}

const isVoted = ({ outcomes }: Duel): boolean => outcomes.length > 0;
const outcomeOf = ({ outcomes }: Duel): number => meanOf(outcomes, Number);

/** The judge that covers the most, then the scorer, then other judges. No vote's outcome has a say in the order. */
function witnesses(duels: readonly Duel[], asked: readonly string[] | undefined): string[] {
  const covered = coverageOf(duels);
  const unknown = asked?.find((name) => !covered.has(name));
  if (unknown !== undefined) {
    throw new PlumblineError('unknown-judge', `No pair of the two systems has ${JSON.stringify(unknown)}.`);
  }
  const voted = commonestFirst(coverageOf(duels.filter(isVoted)));
  const judges = [...new Set(asked ?? [...voted, ...commonestFirst(covered)])].filter(
    (name) => name !== SCORER,
  );
  return judges.slice(0, MOST_JUDGES).toSpliced(1, 0, ...(covered.has(SCORER) ? [SCORER] : []));
}

/**
 * Votes may be commoner where a judge was run, which biases them if people choose differently there. Only a
 * clear difference is corrected for: that leans on the few votes elsewhere, and widens the interval.
 */
function coverageMatters(name: string, duels: readonly Duel[]): boolean {
  const voted = duels.filter(isVoted);
  const covered = voted.map(({ picks }) => Number(picks.has(name)));
  return Math.abs(pearson(covered, voted.map(outcomeOf))) * Math.sqrt(voted.length) > CLEAR_DIFFERENCE;
}

function predictorsOf(names: readonly string[], duels: readonly Duel[]): Predictor[] {
  const picks = names.map((name): Predictor => ({ name, of: (duel) => duel.picks.get(name) ?? Number.NaN }));
  const coverages = names
    .filter((name) => coverageMatters(name, duels))
    .map((name): Predictor => ({ name, of: (duel) => Number(duel.picks.has(name)) }));
  // A score's margin says how sure it is. Bounded, so that one wild score cannot sway the fit.
  const margins = names.slice(0, 2).map((name): Predictor => {
    const spreadOf = ({ spreads }: Duel): number => spreads.get(name) ?? Number.NaN;
    const usual = meanOf(duels, (duel) => Math.abs(spreadOf(duel)));
    return { name, of: (duel) => Math.tanh(spreadOf(duel) / usual) };
  });
  return [...picks, ...coverages, ...margins];
}

function unitOf(duels: readonly Duel[], predictors: readonly Predictor[]): Unit {
  const predict = (some: readonly Duel[]): number[] => predictors.map(({ of }) => meanOf(some, of));
  const voted = duels.filter(isVoted);
  const value = meanOf(voted, outcomeOf);
  const trials = sumBy(voted, ({ outcomes }) => outcomes.length);
  return {
    predictions: predict(duels),
    label: trials > 0 ? { value, trials, predictions: predict(voted) } : null,
  };
}

/** The voted requests that it takes in all for an interval to leave out an even rate, if the gap is real. */
function requestsToSettle(
  { perLabel, floor }: Pick<PoweredMean, 'perLabel' | 'floor'>,
  gap: number,
  available: number,
): number {
  const target = (gap / (Z_95 + Z_POWER)) ** 2;
  const within = perLabel / (target - floor);
  // Past the requests at hand, each new vote brings its own pair, and lowers the floor too.
  return within > 0 && within <= available ? within : (perLabel + floor * available) / target;
}

function warningsOf(estimate: PoweredMean | null, predictors: readonly Predictor[]): string[] {
  const skewed = estimate?.predictors.find(({ imbalance }) => Math.abs(imbalance) > SUSPECT_IMBALANCE);
  if (skewed === undefined) return [];
  return [
    `The voted pairs are not a random sample: they differ from the rest by ${JSON.stringify(predictors[skewed.index].name)}. The estimate corrects for what the predictions show, and no more. Choose the next pairs with \`plumbline sample\`.`,
  ];
}

/** The release gate: does `candidate` beat `config.anchor`? Predictions must not have seen the votes. */
export function compareSystems(
  pairs: Iterable<VotedPair>,
  config: Config,
  { candidate, judges }: { candidate: string; judges?: readonly string[] },
): Verdict {
  const duels = findDuels(pairs, candidate, config);
  const names = witnesses(duels, judges);
  const predictors = predictorsOf(names, duels);
  const units = byRequest(duels).map((ofRequest) => unitOf(ofRequest, predictors));
  const labels = units.flatMap(({ label }) => label ?? []);
  const enough = labels.length >= GATE_REQUESTS;
  const estimate = enough ? predictionPowered(units) : null;
  const alone = enough ? predictionPowered(labels.map((label) => ({ label, predictions: [] }))) : null;

  let verdict: Verdict['verdict'] = 'undecided';
  if (estimate && estimate.low > 0.5) verdict = 'better';
  if (estimate && estimate.high < 0.5) verdict = 'worse';
  const plannedGap = estimate ? Math.max(Math.abs(estimate.value - 0.5), SMALLEST_GAP) : USUAL_GAP;
  const needed = requestsToSettle(estimate ?? { perLabel: 0.25, floor: 0 }, plannedGap, units.length);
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
    pairs: duels.length,
    requests: units.length,
    votes: sumBy(labels, ({ trials }) => trials),
    votedRequests: labels.length,
    targetedVotes: sumBy(duels, ({ targetedVotes }) => targetedVotes),
    predictors: names.map(
      (name, index): PredictorUse => ({
        name,
        coverage: duels.filter(({ picks }) => picks.has(name)).length / duels.length,
        winRate: meanOf(units, ({ predictions }) => predictions[index]),
        used: estimate?.predictors.some((used) => predictors[used.index].name === name) ?? false,
      }),
    ),
    moreVotes: verdict === 'undecided' ? moreVotes : 0,
    plannedGap,
    warnings: warningsOf(estimate, predictors),
  };
}
