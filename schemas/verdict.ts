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

/** How many of the same requests have a defect, under each system. */
export interface DefectCount {
  /** A defect metric, `empty text` or `missing output`. */
  name: string;
  requests: number;
  candidate: number;
  anchor: number;
  /** The candidate has more than chance explains, and more than the margin allows. */
  clearlyMore: boolean;
}

/** The score that `--decide-by` names. */
export interface ScoreCheck {
  name: string;
  /** The candidate's win rate by this score, and the requests behind it. Null while those are too few. */
  winRate: Estimate | null;
  requests: number;
  /** How often it agrees with the votes on any two systems, where neither ties. Null while those are too few. */
  agreement: Estimate | null;
  votes: number;
  /** Whether the interval of `agreement` is above 50%, below it, or neither. */
  status: 'confirmed' | 'contradicted' | 'unconfirmed';
}

export interface Verdict {
  format: 1;
  anchor: string;
  candidate: string;
  verdict: 'better' | 'no-worse' | 'worse' | 'undecided';
  decidedBy: 'votes' | 'defects' | 'score' | null;
  /** The loss in win rate that is acceptable. */
  margin: number;
  /** Whether the intervals hold for one planned look only. */
  once: boolean;
  /** The candidate's win rate and its 95% interval, missing outputs included. Null while too few requests have votes. */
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
  defects: DefectCount[];
  score: ScoreCheck | null;
  /** About how many more votes, each on a new request, would settle it four times in five; 0 once settled. */
  moreVotes: number;
  /** The distance from an even win rate, less the margin, that `moreVotes` is planned for. */
  plannedGap: number;
  warnings: string[];
}
