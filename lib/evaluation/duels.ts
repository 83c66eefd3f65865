import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { SCORER } from '../../schemas/names.ts';
import { commonestFirst, tally } from '../statistics/counts.ts';
import { hash32 } from '../statistics/hash.ts';
import { pickOfChoice, towards } from './picks.ts';
import { ratingOf, SAME_RATING } from './ratings.ts';
import { judgePicks, scoreSpreads, type VotedPair } from './voted-pair.ts';

/** A pair of the candidate and the anchor. Every number is turned so that more favours the candidate. */
export interface Duel {
  request: string;
  /** From 0 to 1, fixed by the pair's ids. */
  draw: number;
  /** The votes that count, as picks. */
  outcomes: number[];
  targetedVotes: number;
  /** The scorer's probability, and each judge's pick. */
  picks: Map<string, number>;
  spreads: Map<string, number>;
}

/** Equal ratings make no vote; left out, they would hide the pairs that people found even. */
function isRatedEven({ pair: { about, a, b }, votes }: VotedPair, { rating }: Config): boolean {
  // A comparison's ratings stand in for a choice only while it has none.
  if (about.length === 1 && votes.length > 0) return false;
  return Math.abs(ratingOf(a.ratings, rating) - ratingOf(b.ratings, rating)) <= SAME_RATING;
}

function duelOf({ pair, votes }: VotedPair, candidate: string, config: Config): Duel {
  const direction = Number(pair.a.system === candidate);
  const counted = votes.filter(({ targeted }) => !targeted);
  const outcomes = counted.map(({ choice }) => towards(pickOfChoice(choice), direction));
  if (isRatedEven({ pair, votes }, config)) outcomes.push(0.5);
  const picks = judgePicks(pair, config);
  if (!Number.isNaN(pair.prediction)) picks.set(SCORER, pair.prediction);
  for (const [name, pick] of picks) picks.set(name, towards(pick, direction));
  const spreads = scoreSpreads(pair, config);
  if (direction === 0) for (const [name, spread] of spreads) spreads.set(name, -spread);
  const draw = hash32(pair.about.toSorted().join('\n')) / 2 ** 32;
  const targetedVotes = votes.length - counted.length;
  return { request: pair.request, draw, outcomes, targetedVotes, picks, spreads };
}

/** How many of the pairs the scorer and each judge have a pick for. */
export function coverageOf(duels: readonly Duel[]): Map<string, number> {
  return tally(duels, ({ picks }) => picks.keys());
}

/**
 * A judge that was run on whatever `sample` listed has seen more than its share of the hard pairs. Its picks
 * there are thinned to the rate at which it covers the unvoted pairs, so that its mean stands for all.
 */
function thinTargeted(duels: readonly Duel[]): void {
  const unlabelled = duels.filter(({ outcomes }) => outcomes.length === 0);
  const unvoted = unlabelled.filter(({ targetedVotes }) => targetedVotes === 0);
  const targeted = unlabelled.filter(({ targetedVotes }) => targetedVotes > 0);
  const [usual, seen] = [unvoted, targeted].map(coverageOf);
  for (const [name, count] of seen) {
    const kept = (usual.get(name) ?? 0) / unvoted.length / (count / targeted.length);
    for (const { draw, picks, spreads } of targeted) {
      if (draw >= kept && picks.delete(name)) spreads.delete(name);
    }
  }
}

/** The pairs that set the two systems against each other, in an order that arrival does not change. */
export function findDuels(pairs: Iterable<VotedPair>, candidate: string, config: Config): Duel[] {
  const duels: Duel[] = [];
  const paired = new Map<string, number>();
  for (const voted of pairs) {
    const systems = [voted.pair.a.system, voted.pair.b.system];
    if (systems.includes(candidate) && systems.includes(config.anchor))
      duels.push(duelOf(voted, candidate, config));
    for (const system of systems) if (system !== null) paired.set(system, (paired.get(system) ?? 0) + 1);
  }
  if (duels.length === 0) {
    const known = commonestFirst(paired)
      .slice(0, 20)
      .map((system) => JSON.stringify(system));
    const found = known.length > 0 ? `The pairs are of ${known.join(', ')}.` : 'No pair names its systems.';
    const asked = `${JSON.stringify(candidate)} against ${JSON.stringify(config.anchor)}`;
    throw new PlumblineError('no-pairs', `No pair sets ${asked}. ${found}`);
  }
  thinTargeted(duels);
  return duels.sort((x, y) => x.draw - y.draw);
}
