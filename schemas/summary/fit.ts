/** How much one metric, or one family, moves the model's predictions on rows held out of the fit. */
export interface Importance {
  /** Mean absolute SHAP value, in log-odds. A family's is the sum of its metrics'. */
  raw: number;
  /** Its part of the sum over all metrics. */
  share: number;
  /** The share's standard error, by a jackknife over the folds, so it covers refitting too. */
  error: number;
  /** The share's 95% interval. */
  low: number;
  high: number;
  /** From −1, when the model always favours the text with the lower value, to 1, the higher. */
  direction: number;
}

/** One metric over a sample of held-out pairs. Position i is the same pair in each array. */
export interface ShapPoints {
  /** a − b, and (a + b) / 2. Null where the metric is missing. */
  spread: (number | null)[];
  level: (number | null)[];
  /** Towards a, in log-odds. */
  shap: number[];
}

/** Lower-is-better scores are negated throughout, so that "higher" always means "rated better". */
export interface Explanation {
  /** Shares of mean absolute SHAP, summing to 1, largest first. */
  importance: Record<string, number>;
  /** The same metrics in the same order, in full. */
  shap: Record<string, Importance>;
  families: Record<string, Importance>;
  /** For beeswarm and dependence plots: the 12 leading metrics, on at most 200 pairs. */
  points: Record<string, ShapPoints>;
}

/** Out of fold, over the decisive votes that were not targeted. */
export interface FitFigures {
  accuracy: number;
  /** The 95% interval of the accuracy, by request. */
  accuracyLow: number;
  accuracyHigh: number;
  /** These four take "a is preferred" as the positive class; if one side always wins, swapped pairs are added. */
  precision: number;
  recall: number;
  f1: number;
  auc: number;
  logLoss: number;
  /** Expected calibration error, over ten bins of confidence with equally many votes. */
  calibrationError: number;
  /** The accuracy of always picking the text with more characters; equal lengths count half. */
  longerWins: number;
}

type OrNull<T> = { [Key in keyof T]: T[Key] | null };

/** Every figure is null while there are too few votes, and `unfitted` then says why. */
export interface SegmentFit extends OrNull<FitFigures>, OrNull<Explanation> {
  /** The decisive, untargeted votes that the figures rest on. */
  fitVotes: number;
  /** A sentence for people, or null when there are figures. */
  unfitted: string | null;
}

/** The same model, fitted to liked texts matched with disliked ones. In `points`, a is either. */
export interface ThumbFit extends Explanation {
  signal: 'thumbs' | 'ratings' | 'both';
  /** The matched pairs; no opinion is in two. */
  pairs: number;
  /** Out of fold: how often the model puts the liked text above the disliked one. */
  auc: number;
}

export interface ModelStatus {
  /** A hash of the model's content. */
  id: string;
  starter: boolean;
  /** The votes that it was trained on. */
  votes: number;
  time: number;
}
