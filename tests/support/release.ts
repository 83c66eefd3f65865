// A simulated release: pairs of `v2` and `v1`, a judge and a scorer on them, and a few votes.

import { findCandidatePairs } from '../../lib/evaluation/candidate-pairs.ts';
import { compareSystems, type GateOptions } from '../../lib/evaluation/compare.ts';
import { choosePredictors, predictorsOf, unitOf } from '../../lib/evaluation/gate/predictors.ts';
import { decideByVotes } from '../../lib/evaluation/gate/raters.ts';
import { GateRule } from '../../lib/evaluation/gate/rule.ts';
import type { VotedPair } from '../../lib/evaluation/voted-pair.ts';
import { sigmoid } from '../../lib/statistics/logistic.ts';
import { normal, type Random, seededRandom } from '../../lib/statistics/random.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import type { Choice } from '../../schemas/rows.ts';
import { METRICS, pair, times, vote } from './evidence.ts';

export const RELEASE = {
  pairs: 3000,
  votes: 300,
  /** How often people prefer v2. */
  truth: 0.56,
  /** How often the judge picks what people would. */
  accuracy: 0.85,
  /** How often it picks v2 whatever the texts. */
  bias: 0,
  /** The share of the pairs that it sees. */
  coverage: 1,
  /** How far apart the scorer sets the pairs that v2 wins and loses, in deviations. 0: it is noise. */
  skill: 0,
  votesPerPair: 1,
  /** For each named rater, how much more often than `truth` they prefer v2. They take turns. */
  tastes: [] as number[],
  /** The share of the requests that get a vote, up to `votes`. */
  votedShare: 1,
  /** Which pairs get the votes: any, those that the judge saw, or thrice as often those that it gave to v2. */
  voted: 'any' as 'any' | 'judged' | 'favoured',
};

export type Release = typeof RELEASE;

export function simulateRelease(random: Random, given: Partial<Release> = {}): VotedPair[] {
  const { pairs, votes, truth, accuracy, bias, coverage, skill, votesPerPair, voted, tastes, votedShare } = {
    ...RELEASE,
    ...given,
  };
  let left = votes / votesPerPair;
  return Array.from({ length: pairs }, (_, i) => {
    const turn = i % tastes.length;
    const rater = tastes.length > 0 ? `rater ${turn}` : undefined;
    const wins = random() < truth + (tastes[turn] ?? 0);
    const judged = random() < coverage;
    const favoured = random() < bias || wins === random() < accuracy;
    const believed = sigmoid(0.5 + skill * Number(wins) + normal(random));
    const [ofNew, ofOld]: Choice[] = random() < 0.5 ? ['a', 'b'] : ['b', 'a'];
    const score = (isPicked: boolean) => (judged ? { judge: Number(isPicked) + 0.9 * random() } : {});
    const fields = {
      [ofNew]: { system: 'v2', scores: score(favoured) },
      [ofOld]: { system: 'v1', scores: score(!favoured) },
      prediction: ofNew === 'a' ? believed : 1 - believed,
    };
    const isOffered = voted === 'any' || (voted === 'judged' ? judged : favoured || random() < 1 / 3);
    const count = isOffered && (i * votedShare) % 1 < votedShare && left-- > 0 ? votesPerPair : 0;
    const cast = count > 0 && vote(i, { ...fields, rater, choice: wins ? ofNew : ofOld });
    return { pair: pair(i, fields), votes: Array(count).fill(cast) };
  });
}

const config = parseConfig({ anchor: 'v1' });

export function compareRelease(pairs: VotedPair[], options: Partial<GateOptions> = {}) {
  return compareSystems(pairs, config, { candidate: 'v2', metrics: METRICS, outputs: [], ...options });
}

/** Over many runs: how often each interval holds the truth, and its mean width. */
export function repeatRelease(
  runs: number,
  seed: number,
  given: Partial<Release> = {},
  options: Partial<GateOptions> = { once: true },
) {
  const random = seededRandom(seed);
  const truth = given.truth ?? RELEASE.truth;
  const verdicts = Array.from({ length: runs }, () =>
    compareRelease(simulateRelease(random, given), options),
  );
  const mean = (of) => verdicts.reduce((sum, verdict) => sum + Number(of(verdict)), 0) / runs;
  const figures = (of) => ({
    coverage: mean((verdict) => of(verdict).low <= truth && truth <= of(verdict).high),
    width: mean((verdict) => of(verdict).high - of(verdict).low),
  });
  return {
    ...figures((verdict) => verdict),
    bias: mean(({ winRate }) => winRate - truth),
    settled: mean(({ verdict }) => verdict !== 'undecided'),
    warned: mean(({ warnings }) => warnings.length > 0),
    alone: figures(({ votesAlone }) => votesAlone),
  };
}

/**
 * Whether the votes decide at any of `looks` looks, each after an equal part of the pairs. These are the steps of
 * `compareSystems`, but each pair is prepared once and not at every look, which thousands of histories need.
 */
export function everDecides(stored: VotedPair[], looks: number, once = false): boolean {
  const requests = stored.map((pair) => findCandidatePairs([pair], 'v2', config));
  const pairs = requests.flat();
  const predictors = predictorsOf(choosePredictors(pairs, undefined), pairs);
  const all = requests.map((ofRequest) => unitOf(ofRequest, predictors));
  const rule = new GateRule({ margin: 0, once, forfeited: 0 });
  return times(looks, (look) => ((look + 1) * all.length) / looks).some((size) => {
    const units = all.slice(0, size);
    const whole = { winRate: rule.winRate(units), units };
    return decideByVotes(requests.slice(0, size), whole, predictors, rule).verdict !== 'undecided';
  });
}
