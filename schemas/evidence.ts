// What is known once feedback has joined its records. Models, findings and monitors read these.
import type { Choice, Numbers, Side, Thumb } from './rows.ts';

/** Two measured texts about one source: all that the preference model needs. */
export interface Pair {
  request: string;
  a: Side;
  b: Side;
}

/** Where a record came from, beside its tags. Only events carry it: the windows do not keep it. */
export interface Provenance {
  language?: string;
  sourceKind?: string;
  /** Who gave the vote or the opinion. */
  rater?: string;
}

/** A pair that the store holds. Its sides carry every score that has arrived, late ones too. */
export interface KnownPair extends Pair, Provenance {
  /** The comparison's id, or the ids of the outputs `a` and `b`. */
  about: readonly string[];
  time: number;
  tags: ReadonlyMap<string, string>;
  verdicts: ReadonlyMap<string, Choice>;
  /** The judges that were shown `b` first, as feedback about two outputs may do. */
  swappedVerdicts?: ReadonlySet<string>;
  /** P(a is preferred), by a model that had not seen this request. NaN if there was none. */
  prediction: number;
}

/** One rater's latest vote on one pair. */
export interface Vote extends KnownPair {
  /** Stays the same when the rater changes their mind. */
  id: string;
  /** Absent if the vote names none, or is made from ratings. The windows do not keep it. */
  rater?: string;
  choice: Choice;
  /** Rises as votes and opinions join; it breaks ties in time. */
  arrival: number;
  /** The rater was shown `b` first. */
  swapped?: boolean;
  /** Made from two different ratings, not cast. */
  fromRatings: boolean;
  /** Chosen for being hard: it trains the model, and stays out of every estimate and monitor. */
  targeted: boolean;
}

/** What one rater said of one text alone. It has a thumb, or ratings in `text.ratings`, or both. */
export interface Opinion extends Provenance {
  id: string;
  /** The record's id. */
  about: string;
  /** 1 for side `b` of a comparison. */
  side: number;
  arrival: number;
  request: string;
  time: number;
  tags: ReadonlyMap<string, string>;
  text: Side;
  thumb: Thumb | null;
  /** The chosen aspect, or the mean of all aspects. NaN without ratings. */
  rating: number;
}

/** Running figures over every text of one system, voted on or not. */
export interface SystemTally {
  texts: number;
  /**
   * Per metric and user score, and under `quality` and `beats_baseline`: how many texts had a value,
   * their mean, and a moving average over about the last thousand.
   */
  means: ReadonlyMap<string, { count: number; mean: number; recent: number }>;
  /** Per defect: the same, of 1 for a text that has it and 0 for one that does not. */
  defects: SystemTally['means'];
  /** Per rival system: the pairs scored, and in `predictedWins` the sum of P(this system is preferred). */
  pairs: Numbers;
  predictedWins: Numbers;
}

/** A snapshot of the windows, each sorted by id so that arrival order changes nothing. */
export interface Evidence {
  votes: readonly Vote[];
  opinions: readonly Opinion[];
  systems: ReadonlyMap<string, SystemTally>;
  /** The user's scores seen so far, sorted. */
  scores: readonly string[];
}
