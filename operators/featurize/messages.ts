// The messages between the featurize operator and its worker threads.
import type { Config } from '../../schemas/config/index.ts';
import type { ErrorCode } from '../../schemas/errors/index.ts';
import type { Prompt } from '../../schemas/rows.ts';

export interface WorkerSetup {
  config: Config;
  /** Shared memory, which both sides can read while the worker is busy. */
  status: Int32Array;
}

// The places in `status`.
/** 1 once the pool is closing. */
export const CLOSING = 0;
/** The call of a custom metric that is under way, counted from 1 in each request; otherwise 0. */
export const CALL = 1;
/** That metric's place in the list of metrics. */
export const METRIC = 2;

/** Texts that answer one prompt. */
export interface Job {
  prompt: Prompt;
  /** Two for each record: a, and then b. An output has no b, and gets the baseline's summary if there is one. */
  texts: (string | null)[];
  /** One for each of `texts`. */
  finishReasons: (string | null)[];
}

// The state of a row of results.
export const ABSENT = 0;
export const MEASURED = 1;
export const IS_REFERENCE = 2;

/** A row for each of the jobs' texts. Both buffers are transferred, not copied. */
export interface Results {
  states: Uint8Array<ArrayBuffer>;
  /** A row of metrics for each entry of `states`. */
  values: Float64Array<ArrayBuffer>;
  /** Windows that the encoder ran for these jobs. */
  windows: number;
  /** How often each custom metric threw, by name, and the baseline failed, by error code. */
  metricFaults: Map<string, number>;
  baselineFaults: Map<string, number>;
  /** Errors that a custom metric's timers or unawaited promises threw. */
  strayErrors: number;
}

/** Null asks the worker to exit. A worker answers lists of jobs in the order that it gets them. */
export type WorkerRequest = Work | null;

export interface Work {
  jobs: Job[];
  /** The calls of custom metrics that stopped an earlier worker on these jobs. */
  skipped: number[];
  /** Custom metrics not to call, by their places in the list of metrics. */
  paused: number[];
}

/** The first answer is the ONNX runtime in use, if any, and each later one a `Results`. */
export type WorkerReply =
  | { answer: string | undefined | Results }
  | { failure: { code: ErrorCode | undefined; message: string; stack: string | undefined } };
