/** Out of fold. Null while there are too few votes. */
export interface SegmentFit {
  accuracy: number | null;
  auc: number | null;
  logLoss: number | null;
  longerWins: number | null;
  /** Shares of mean absolute SHAP, summing to 1. */
  importance: Record<string, number> | null;
}

export interface ThumbFit {
  auc: number;
  importance: Record<string, number>;
}

export interface ModelStatus {
  id: string;
  starter: boolean;
  /** The votes that it was trained on. */
  votes: number;
  time: number;
}
