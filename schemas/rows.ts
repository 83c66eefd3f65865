// What operators hand to each other, one type per topic. arrow/layouts.ts gives each its columns.
// An absent number is NaN, an absent string is null, and times are epoch milliseconds.

export type Choice = 'a' | 'b' | 'tie';
export type Thumb = 'up' | 'down';
export type Numbers = ReadonlyMap<string, number>;

/** A built-in or custom metric. Values of two versions are never mixed. */
export interface MetricId {
  name: string;
  version: string;
  family: string;
  /** Whether it reads the references, and so says nothing fair when a candidate is one. */
  usesReference: boolean;
}

export interface Position {
  /** A file's path, `http`, or `topic/partition`. */
  origin: string;
  /** The line or row for people to look at; in Kafka, the offset. */
  line: number;
  /** Rises with each record of an origin. The same origin and sequence again is a redelivery. */
  sequence: number;
}

export interface RawRow extends Position {
  /** One record as JSON, in any shape that clean can map. Empty when `fault` is set. */
  json: string;
  /** The id to use when the record has none, derived from its position. */
  positionId: string;
  /** When the runtime received it. NaN in a replay, where clean stamps the last time seen. */
  received: number;
  /** Set when the reader could not read this record. */
  fault: { code: string; reason: string } | null;
}

export interface RejectedRow extends Position {
  code: string;
  /** Never quotes the record's text. */
  reason: string;
}

interface Identity extends Position {
  id: string;
  /** Of the record's content as given, before any stamping. */
  hash: string;
  /** 0 in a replay that has shown no time yet. */
  time: number;
  /** Whether the time was stamped because the record had none. */
  stamped: boolean;
}

/** What people and judges said, on a record itself or in feedback about it. */
export interface Judgments {
  rater: string | null;
  choice: Choice | null;
  thumb: Thumb | null;
  verdicts: ReadonlyMap<string, Choice>;
  /** The record said `"sampled": "targeted"`: it trains the model, and stays out of every estimate. */
  targeted: boolean;
}

/** A text's scores and ratings. An output has them in `a`, as does feedback about one. */
export interface Marks {
  scores: Numbers;
  ratings: Numbers;
}

export interface FeedbackRow extends Identity, Judgments {
  /** One record's id, or two outputs' ids, which `choice`, `a` and `b` take in this order. */
  about: readonly string[];
  /** Its scores or ratings named no side, so it must be about one output. */
  sideless: boolean;
  a: Marks;
  b: Marks;
}

export interface RecordHead extends Identity, Judgments {
  request: string;
  tags: ReadonlyMap<string, string>;
}

export interface Controls {
  keywords: readonly string[];
  entities: readonly string[];
  words: number;
}

/** Everything that a text is measured against. */
export interface Prompt {
  source: readonly string[];
  references: readonly string[];
  title: string | null;
  query: string | null;
  language: string;
  controls: Controls | null;
}

export interface Candidate extends Marks {
  text: string;
  system: string | null;
}

/** An output has only `a`. */
export interface CleanedRow extends RecordHead {
  prompt: Prompt;
  a: Candidate;
  b: Candidate | null;
}

export interface Side extends Marks {
  system: string | null;
  isReference: boolean;
  /** One value per metric, in the order of the pipeline's metric list. */
  values: Float64Array | Float32Array;
  /** NaN until score has run. */
  quality: number;
}

export interface Reason {
  metric: string;
  /** Towards a, in log-odds. */
  shap: number;
}

/**
 * A row of `featurized`, `paired` and `scored`; each operator fills in more.
 * - `comparison`: both sides.
 * - `output`: side `a`, and in `b` the built-in baseline's summary when one is configured.
 * - `pair`: two outputs that pair matched. It follows the later one's row in the same batch, and shares
 *   that row's position.
 */
export interface MeasuredRow extends RecordHead {
  kind: 'comparison' | 'output' | 'pair';
  /** For a `pair`, the ids of its outputs `a` and `b`; otherwise empty. */
  outputs: readonly string[];
  /** For a `pair`, the content hash of the earlier output; otherwise empty. */
  rivalHash: string;
  a: Side;
  b: Side | null;
  probabilityA: number;
  reasons: readonly Reason[];
  model: string | null;
}

/** A row of `models`, `state` or `alerts`: a JSON value under a key. Null removes the key. */
export interface EntryRow {
  key: string;
  value: string | null;
}
