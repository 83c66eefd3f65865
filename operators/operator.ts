import type { RecordBatch } from 'apache-arrow';
import type { Config } from '../schemas/config/index.ts';
import type { MetricId } from '../schemas/rows.ts';

export type Topic =
  | 'records'
  | 'cleaned'
  | 'featurized'
  | 'paired'
  | 'scored'
  | 'feedback'
  | 'rejected'
  | 'models'
  | 'state'
  | 'alerts';

/** At most one batch per topic. A topic with nothing to say is absent. */
export type Batches = Partial<Record<Topic, RecordBatch>>;

/** For each input stream that a call consumes (`topic/partition`, or `inbox`), the offset to read next. */
export type Offsets = ReadonlyMap<string, number>;

/** Fields must never hold users' text. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export interface Context {
  readonly config: Config;
  /** The metrics that featurize computes under this config, in column order. */
  readonly metrics: readonly MetricId[];
  /** A replay of files: only the records' own times count, and every result is reproducible. */
  readonly replay: boolean;
  /** The wall clock, in epoch milliseconds. */
  now(): number;
  readonly log: Log;
}

/** Knows nothing of Kafka, HTTP or files. */
export interface Operator {
  /**
   * Calls never overlap, unless the topology marks the operator `concurrent`. A bad record is a row
   * in `rejected`; a thrown error means that the batch was not processed and the runtime must stop.
   */
  process(input: Batches, offsets?: Offsets): Promise<Batches>;
  /** Called about once a second in a live pipeline, between calls to `process`. */
  tick?(): Promise<Batches>;
  close(): Promise<void>;
}
