import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { SCORER } from '../../schemas/names.ts';
import { countBy, mostCommonFirst } from '../statistics/aggregates.ts';
import { hash32 } from '../statistics/hash.ts';
import { pickOfChoice, towards } from './picks.ts';
import { ratingOf, SAME_RATING } from './ratings.ts';
import { judgePicks, scoreSpreads, type VotedPair } from './voted-pair.ts';

/** A pair of the candidate's text and the anchor's. In every vote, pick and spread, higher favours the candidate. */
export interface CandidatePair {
  request: string;
  /** A hash of the pair's ids, from 0 to 1. */
  randomKey: number;
  /** The metrics of the candidate's text, and of the anchor's. */
  values: [candidate: ArrayLike<number>, anchor: ArrayLike<number>];
  /** The untargeted votes: 1 for the candidate, 0 for the anchor, 0.5 for a tie. */
  outcomes: { value: number; rater?: string }[];
  targetedVotes: number;
  /** The scorer's probability, and each judge's pick. */
  picks: Map<string, number>;
  spreads: Map<string, number>;
}

/** Equal ratings make no vote, so they are counted as a tie here. Dropping them would bias the win rate. */
function isRatedEven({ pair: { about, a, b }, votes }: VotedPair, { rating }: Config): boolean {
  // A comparison's ratings stand in for a choice only while it has none.
  if (about.length === 1 && votes.length > 0) return false;
  return Math.abs(ratingOf(a.ratings, rating) - ratingOf(b.ratings, rating)) <= SAME_RATING;
}

function toCandidatePair({ pair, votes }: VotedPair, candidate: string, config: Config): CandidatePair {
  const direction = Number(pair.a.system === candidate);
  const counted = votes.filter(({ targeted }) => !targeted);
  const outcomes: CandidatePair['outcomes'] = counted.map(({ choice, rater }) => ({
    value: towards(pickOfChoice(choice), direction),
    rater,
  }));
  if (isRatedEven({ pair, votes }, config)) outcomes.push({ value: 0.5 });
  const picks = judgePicks(pair, config);
  if (!Number.isNaN(pair.prediction)) picks.set(SCORER, pair.prediction);
  for (const [name, pick] of picks) picks.set(name, towards(pick, direction));
  const spreads = scoreSpreads(pair, config);
  if (direction === 0) for (const [name, spread] of spreads) spreads.set(name, -spread);
  const randomKey = hash32(pair.about.toSorted().join('\n')) / 2 ** 32;
  const targetedVotes = votes.length - counted.length;
  const [ours, theirs] = direction === 1 ? [pair.a, pair.b] : [pair.b, pair.a];
  return {
    request: pair.request,
    randomKey,
    values: [ours.values, theirs.values],
    outcomes,
    targetedVotes,
    picks,
    spreads,
  };
}

/** How many of the pairs the scorer and each judge have a pick for. */
export function coverageOf(pairs: readonly CandidatePair[]): Map<string, number> {
  return countBy(pairs, ({ picks }) => picks.keys());
}

/**
 * A judge that was run on the output of `sample` covers too many hard pairs. Its picks there are downsampled
 * to its coverage of the unvoted pairs, so that its mean is unbiased.
 */
function downsampleTargeted(pairs: readonly CandidatePair[]): void {
  const unlabelled = pairs.filter(({ outcomes }) => outcomes.length === 0);
  const unvoted = unlabelled.filter(({ targetedVotes }) => targetedVotes === 0);
  const targeted = unlabelled.filter(({ targetedVotes }) => targetedVotes > 0);
  const [expected, seen] = [unvoted, targeted].map(coverageOf);
  for (const [name, count] of seen) {
    const kept = (expected.get(name) ?? 0) / unvoted.length / (count / targeted.length);
    for (const { randomKey, picks, spreads } of targeted) {
      if (randomKey >= kept && picks.delete(name)) spreads.delete(name);
    }
  }
}

/** The pairs of the two systems, in an order that does not depend on arrival. */
export function findCandidatePairs(
  stored: Iterable<VotedPair>,
  candidate: string,
  config: Config,
): CandidatePair[] {
  const pairs: CandidatePair[] = [];
  const paired = new Map<string, number>();
  for (const voted of stored) {
    const systems = [voted.pair.a.system, voted.pair.b.system];
    if (systems.includes(candidate) && systems.includes(config.anchor))
      pairs.push(toCandidatePair(voted, candidate, config));
    for (const system of systems) if (system !== null) paired.set(system, (paired.get(system) ?? 0) + 1);
  }
  if (pairs.length === 0) {
    const known = mostCommonFirst(paired)
      .slice(0, 20)
      .map((system) => JSON.stringify(system));
    const found = known.length > 0 ? `The pairs are of ${known.join(', ')}.` : 'No pair names its systems.';
    const asked = `${JSON.stringify(candidate)} against ${JSON.stringify(config.anchor)}`;
    throw new PlumblineError('no-pairs', `No pair sets ${asked}. ${found}`);
  }
  downsampleTargeted(pairs);
  return pairs.sort((x, y) => x.randomKey - y.randomKey);
}
