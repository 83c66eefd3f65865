export interface Agreement {
  value: number;
  low: number;
  high: number;
  votes: number;
}

export interface SegmentFindings {
  votes: number;
  /** Null while there are too few votes. */
  agreement: Record<string, Agreement> | null;
}

export interface SystemStanding {
  against: string;
  winRate: number | null;
  low: number | null;
  high: number | null;
  predictedWinRate: number | null;
}

export interface Findings {
  segments: Record<string, SegmentFindings>;
  systems: Record<string, SystemStanding>;
}
