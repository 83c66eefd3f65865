// The agreement that metrics are graded on. Length, ties and votes from before a change earn nothing in it.
import type { Config } from '../../schemas/config/index.ts';
import type { Pair, Vote } from '../../schemas/evidence.ts';
import type { BalancedAgreement } from '../../schemas/summary/findings.ts';
import { clamp, sum, sumBy } from '../statistics/aggregates.ts';
import { byRequest, type RequestMean } from '../statistics/by-request.ts';
import { countSmaller } from '../statistics/ranks.ts';
import { StratifiedMean } from '../statistics/stratified.ts';
import type { Cutoff } from './last-change.ts';
import { pickOfChoice, pickOfSpread, towards } from './picks.ts';
import type { Predictors } from './predictors.ts';
import { hasEnoughData, MIN_REQUESTS } from './sample-size.ts';

// People and a noisy measure of length both follow a wide gap in length more often than a narrow one, and that alone
// makes them agree. So wins of the longer and the shorter text are set against each other within bands of the gap.
const MOST_BANDS = 5;
const VOTES_PER_BAND = 250;

interface Outcome {
  arrival: number;
  /** 1 if the longer text won, 0 if the shorter did, and 0.5 if both are equally long. */
  longer: number;
  /** The share of the votes whose texts are closer in length. */
  gap: number;
  /** For each predictor: 1 if it picked the winner, 0 if the loser, 0.5 for a tie, NaN for no pick. */
  hits: Float32Array;
}

interface Tally {
  decided: number;
  ties: number;
  bands: number;
  /** Of the hits. Its strata are the shorter text's wins by band, then the longer's, then texts of equal length. */
  mean: StratifiedMean;
}

function tally(requests: Outcome[][], predictor: number, from: number): Tally {
  let [decided, ties] = [0, 0];
  for (const outcomes of requests) {
    for (const { arrival, hits } of outcomes) {
      if (arrival < from) continue;
      if (hits[predictor] === 0.5) ties++;
      else if (!Number.isNaN(hits[predictor])) decided++;
    }
  }
  const bands = clamp(Math.floor(decided / VOTES_PER_BAND), 1, MOST_BANDS);
  const mean = new StratifiedMean(2 * bands + 1);
  for (const outcomes of requests) {
    for (const { arrival, longer, gap, hits } of outcomes) {
      const stratum = longer === 0.5 ? 2 * bands : longer * bands + Math.floor(gap * bands);
      if (arrival >= from && Number.isInteger(hits[predictor])) mean.add(stratum, hits[predictor]);
    }
    mean.endRequest();
  }
  return { decided, ties, bands, mean };
}

function balance({ decided, ties, bands, mean }: Tally, config: Config): BalancedAgreement {
  const [shorter, longer, equal] = [
    mean.strata.slice(0, bands),
    mean.strata.slice(bands, -1),
    mean.strata[2 * bands],
  ];
  // Mantel-Haenszel weights: a band counts as far as it has wins of both kinds.
  const overlaps = shorter.map(({ requests }, band) => 1 / (1 / requests + 1 / longer[band].requests));
  const shares = overlaps.map((overlap) => overlap / sum(overlaps) || 0);
  const size = (strata: RequestMean[]): number => sumBy(strata, ({ requests }) => requests);
  // Without wins of both kinds, only texts of equal length can tell a metric from length.
  const hasBoth = sum(overlaps) > 0 && Math.min(size(shorter), size(longer)) >= MIN_REQUESTS;
  const equalShare = hasBoth ? equal.requests / size(mean.strata) : 1;
  const halves = shares.map((share) => (share * (1 - equalShare)) / 2);
  const enough = hasEnoughData(hasBoth ? { count: decided, requests: mean.requests } : equal, config);
  const agreementOf = (side: RequestMean[]): number | null =>
    hasBoth ? sumBy(side, ({ value }, band) => shares[band] * value) : null;
  return {
    balanced: enough ? mean.estimate([...halves, ...halves, equalShare]) : null,
    longerWon: agreementOf(longer),
    shorterWon: agreementOf(shorter),
    votes: decided + ties,
    ties: ties / (decided + ties) || 0,
  };
}

/** For each of `names`, on the decisive votes since its cutoff. */
export function balancedAgreements(
  names: readonly string[],
  votes: readonly Vote[],
  predictors: Predictors,
  lengthAdvantageOf: (pair: Pair) => number,
  cutoffs: ReadonlyMap<string, Cutoff>,
  config: Config,
): Record<string, BalancedAgreement> {
  const decisive = votes.filter(({ choice, targeted }) => choice !== 'tie' && !targeted);
  const closer = countSmaller(decisive.map((vote) => Math.abs(lengthAdvantageOf(vote))));
  const picks = new Float64Array(predictors.names.length);
  const outcomes = decisive.map((vote, v) => {
    const winner = pickOfChoice(vote.choice);
    predictors.picks(vote, picks);
    return {
      request: vote.request,
      arrival: vote.arrival,
      longer: towards(pickOfSpread(lengthAdvantageOf(vote)), winner),
      gap: closer[v] / decisive.length,
      hits: new Float32Array(picks).map((pick) => towards(pick, winner)),
    };
  });
  const requests = byRequest(outcomes);
  return Object.fromEntries(
    names.map((name) => [
      name,
      balance(tally(requests, predictors.names.indexOf(name), cutoffs.get(name)?.arrival ?? 0), config),
    ]),
  );
}
