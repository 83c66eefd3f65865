// What `compare --json` prints.
import type { Estimate } from './summary/findings.ts';

export interface PredictorUse {
  /** `scorer`, or the name of a score or pairwise judge. */
  name: string;
  /** The share of the pairs that it covers, and the candidate's win rate if it were taken at its word. */
  coverage: number;
  winRate: number;
  /** Whether the votes were enough to correct it, so that it is part of the estimate. */
  used: boolean;
}

export interface Verdict {
  format: 1;
  anchor: string;
  candidate: string;
  verdict: 'better' | 'worse' | 'undecided';
  /** The candidate's win rate and its 95% interval. Null while too few requests have votes. */
  winRate: number | null;
  low: number | null;
  high: number | null;
  /** The same from the votes alone. */
  votesAlone: Estimate | null;
  /** The pairs of the two systems, and their requests. */
  pairs: number;
  requests: number;
  /** The votes that count and their requests, and the targeted votes, which do not. */
  votes: number;
  votedRequests: number;
  targetedVotes: number;
  predictors: PredictorUse[];
  /** About how many more votes, each on a new request, would settle it four times in five; 0 once settled. */
  moreVotes: number;
  /** The distance from an even win rate that `moreVotes` is planned for. */
  plannedGap: number;
  warnings: string[];
}
