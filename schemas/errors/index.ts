import { featurizeErrors } from './featurize.ts';
import { gateErrors } from './gate.ts';
import { inputErrors } from './input.ts';
import { kafkaErrors } from './kafka.ts';
import { modelErrors } from './model.ts';
import { pipelineErrors } from './pipeline.ts';
import { serveErrors } from './serve.ts';
import { summarizeErrors } from './summarize.ts';

/** Every error and rejection code, with its remedy. docs/errors.md is generated from this. */
export const REMEDIES = {
  ...pipelineErrors,
  ...inputErrors,
  ...featurizeErrors,
  ...modelErrors,
  ...serveErrors,
  ...kafkaErrors,
  ...gateErrors,
  ...summarizeErrors,
} satisfies Record<string, string>;

export type ErrorCode = keyof typeof REMEDIES;

/** A failure that the user can mend. The message names the cause; the code finds the remedy. */
export class PlumblineError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Whether the error is ours, even as the plain copy that crosses from a worker thread. */
export function hasErrorCode(error: unknown): error is PlumblineError {
  return error instanceof Error && 'code' in error && Object.hasOwn(REMEDIES, String(error.code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
