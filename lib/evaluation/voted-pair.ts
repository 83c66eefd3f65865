import type { Config } from '../../schemas/config/index.ts';
import type { KnownPair, Vote } from '../../schemas/evidence.ts';
import { isLowerBetter } from '../metrics/metric-space.ts';
import { pickOfChoice, pickOfSpread } from './picks.ts';

/** A stored pair with each rater's latest vote. It may have none. */
export interface VotedPair {
  pair: KnownPair;
  votes: readonly Vote[];
}

/** For each score that both sides have, by how much it favours a. */
export function scoreSpreads({ a, b }: KnownPair, { lowerIsBetter }: Config): Map<string, number> {
  const spreads = new Map<string, number>();
  for (const [name, score] of a.scores) {
    const spread = score - (b.scores.get(name) ?? Number.NaN);
    if (!Number.isNaN(spread)) spreads.set(name, isLowerBetter(name, lowerIsBetter) ? -spread : spread);
  }
  return spreads;
}

/** What each of the user's judges picks in this pair: by its verdict, or else by its scores. */
export function judgePicks(pair: KnownPair, config: Config): Map<string, number> {
  const picks = scoreSpreads(pair, config);
  for (const [name, spread] of picks) picks.set(name, pickOfSpread(spread));
  for (const [name, verdict] of pair.verdicts) picks.set(name, pickOfChoice(verdict));
  return picks;
}
