// The statistics that need no fitted model. See docs/findings.md. Targeted votes are in none of them,
// and a lower-is-better score is negated first, so that more always means closer to people.

/** A figure with its 95% interval. The request is the independent unit. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** How often a metric ranks the chosen text higher; 0.5 is chance. Each request weighs the same. */
export interface Agreement extends Estimate {
  /** The decisive votes in which both texts have the metric. */
  votes: number;
  requests: number;
}

export interface SegmentFindings {
  /** Every vote in the segment's window. */
  votes: number;
  /** Those that are neither ties nor targeted, and their requests. */
  decisive: number;
  requests: number;
  /** A sentence that says what is missing; null when there are enough votes. */
  tooFew: string | null;
  /** Says in a few words which pairs belong here. */
  definition: string;
  /**
   * Each metric, score and pairwise judge that has enough votes, and our own `scorer`. A judge that gives both
   * scores and verdicts has the latter under `NAME:verdict`. Null while there are too few votes.
   */
  agreement: Record<string, Agreement> | null;
}

/** A row of the Bradley-Terry leaderboard. Only systems with the same `against` can be compared. */
export interface SystemStanding {
  /** The anchor, or a frequently compared system in a group with no link to it. That system's own rate is 0.5. */
  against: string;
  /** Ties count half. Null while the system has votes on too few requests. */
  winRate: number | null;
  low: number | null;
  high: number | null;
  /** The win rate if both texts were equally long. */
  lengthControlled: Estimate | null;
  /** From the scorer's predictions on all pairs, voted on or not. */
  predictedWinRate: number | null;
  /** Votes, and scored pairs, against any other system. */
  votes: number;
  pairs: number;
}

export interface Correlation {
  pearson: number;
  spearman: number;
}

export interface SystemCorrelations {
  systems: string[];
  /** Between a metric's mean per system (see `traffic`) and the win rate. Empty under three systems. */
  metrics: Record<string, Correlation>;
}

/** The thesis's first experiment: do the metrics follow the systems' win rates? */
export interface WinRateStudy {
  against: string;
  all: SystemCorrelations;
  /** The systems that win under 40% of the time. */
  weak: SystemCorrelations;
}

/** The thesis's second experiment, for one metric and one rated aspect. Null where the data cannot say. */
export interface RatingCorrelation {
  /** Spearman's correlation among the texts of one request, averaged over requests. */
  summaryLevel: Estimate | null;
  /** Spearman's correlation among the systems' means. */
  systemLevel: number | null;
  /** Agreement on the pairs of one request's texts that this aspect rates differently. */
  agreement: Estimate | null;
}

export interface AspectFindings {
  texts: number;
  requests: number;
  systems: number;
  /** Each metric and score, and our own `scorer`, out of fold. */
  metrics: Record<string, RatingCorrelation>;
}

/** The chance that, of two texts, the one that people liked more has the higher value. */
export interface Auc extends Estimate {
  /** The thumbs or ratings whose text has the metric. */
  count: number;
}

export interface ThumbRate {
  count: number;
  up: number;
  /** The share that is up, with each request weighing the same. Null while there are too few. */
  rate: Estimate | null;
}

export interface ThumbFindings extends ThumbRate {
  /** Each metric and score that has enough thumbs of both kinds, and the predicted `quality`. */
  auc: Record<string, Auc>;
  /** Per system, or `unknown`. */
  systems: Record<string, ThumbRate>;
}

export interface RatingFindings {
  count: number;
  /** As for thumbs, against the chosen aspect or the mean of all. */
  auc: Record<string, Auc>;
  /** The most rated aspects, up to eight. */
  aspects: Record<string, AspectFindings>;
}

/** How often a judge and people pick a certain side of the same pairs, where neither ties. */
export interface Lean {
  votes: number;
  judge: Estimate;
  people: Estimate;
  /** The judge's share minus people's. An interval that excludes 0 shows a bias. */
  excess: Estimate;
}

/** One of the user's scores, or a pairwise judge. Its key is the one that it has in `agreement`. */
export interface JudgeFindings {
  kind: 'score' | 'verdict';
  lowerIsBetter: boolean;
  /** The share that it covers of all texts, of the votes (on both sides) and of the thumbs; null without any. */
  coverage: { texts: number | null; votes: number | null; thumbs: number | null };
  /** Towards the text with more characters, and towards the one shown first. Null while there are too few votes. */
  longer: Lean | null;
  first: Lean | null;
}

/** Two successive versions of a judge, on the decisive votes that both cover. */
export interface VersionComparison {
  older: string;
  newer: string;
  votes: number;
  /** Null while they share too few votes. `gain` is the newer one's agreement minus the older one's. */
  agreement: { older: Estimate; newer: Estimate; gain: Estimate } | null;
}

/** One rater's votes in the window. Each figure leaves out ties, and is null while there are too few votes. */
export interface RaterFindings {
  rater: string;
  votes: number;
  /** Agreement with the other votes on the same pairs. */
  others: Agreement | null;
  /** Agreement with the scorer, on the pairs that have no other vote. */
  scorer: Agreement | null;
  /** How often they pick the side that was shown first. */
  first: Agreement | null;
}

/** The start of a metric's latest `agreement` incident over all traffic, or its recovery. */
export interface LastChange {
  incident: string;
  time: string;
  atVote: number;
}

/** A metric's agreement since its last change, on the votes where it prefers one text. */
export interface BalancedAgreement {
  /** The mean of `longerWon` and `shorterWon`, with texts of equal length at their share. Null with too few votes. */
  balanced: Estimate | null;
  /** Its agreement where people chose the text with more characters, and the other, over the same mix of length gaps. */
  longerWon: number | null;
  shorterWon: number | null;
  /** The decisive votes that it covers, and the share of them on which it prefers neither text. */
  votes: number;
  ties: number;
}

/** The figures that the report grades metrics on. Each covers only the feedback since the metric's last change. */
export interface GradeFindings {
  /** By metric, as known when the refit began. */
  changes: Record<string, LastChange>;
  /** By segment, then by metric. `low`, `mid` and `high` split the window of `all`. */
  votes: Record<string, Record<string, BalancedAgreement>>;
  /** The AUC of a text's rank among texts of about its length. */
  thumbs: Record<string, Auc>;
  ratings: Record<string, Auc>;
}

export interface Findings {
  segments: Record<string, SegmentFindings>;
  systems: Record<string, SystemStanding>;
  /** Null until two systems have been compared in enough votes. */
  winRateStudy: WinRateStudy | null;
  thumbs: ThumbFindings;
  ratings: RatingFindings;
  judges: Record<string, JudgeFindings>;
  judgeVersions: VersionComparison[];
  /** The thousand with the most votes, busiest first. */
  raters: RaterFindings[];
  /** Absent from an analysis that 0.1.0 stored, until the next refit. */
  grades?: GradeFindings;
}
