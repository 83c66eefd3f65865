// When to search for hyperparameters again. Between searches, refits reuse the last result.
import type { Vote } from '../../../schemas/evidence.ts';
import { hash32 } from '../../statistics/hash.ts';
import { evenSample } from './training-set.ts';
import type { Hyperparameters } from './trees.ts';

/** What a refit remembers for the next. Plain JSON. */
export interface FitState {
  format: 1;
  /** The last search: its hyperparameters, its window's size, and hashes of a sample of the votes' ids. */
  search: { recipe: Hyperparameters; votes: number; sample: number[] } | null;
}

/** With fewer votes, a search cannot reliably beat the default hyperparameters. */
const FEWEST_VOTES = 1000;
const SAMPLE = 64;

export function recordSearch(hyperparameters: Hyperparameters, votes: readonly Vote[]): FitState {
  const sample = evenSample(votes, SAMPLE).map(({ id }) => hash32(id));
  return { format: 1, search: { recipe: hyperparameters, votes: votes.length, sample } };
}

/** A search is due once half of the window is new to it. */
export function isSearchDue({ search }: FitState, votes: readonly Vote[]): boolean {
  if (votes.length < FEWEST_VOTES) return false;
  if (!search) return true;
  const present = new Set(votes.map(({ id }) => hash32(id)));
  const remaining = search.sample.filter((hash) => present.has(hash)).length / search.sample.length;
  return remaining * search.votes <= votes.length / 2;
}
