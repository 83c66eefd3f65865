import type { Config } from '../../schemas/config/index.ts';
import type { ErrorCode } from '../../schemas/errors/index.ts';

/** Why one record is rejected. It is not an Error: a stack trace costs more than cleaning a record. */
export class Refusal {
  readonly code: ErrorCode;
  readonly reason: string;

  constructor(code: ErrorCode, reason: string) {
    this.code = code;
    this.reason = reason;
  }
}

export function orRefusal<T>(read: () => T): T | Refusal {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function tooLarge({ limits }: Config): Refusal {
  const reason = `The record is over the limit of ${limits.recordBytes} bytes (limits.recordBytes).`;
  return new Refusal('record-too-large', reason);
}

export function looksLikeName(text: string): boolean {
  return text.length <= 64 && /^[\p{L}\p{N}_.@$#()/-]+( [\p{L}\p{N}_()/-]+){0,2}$/u.test(text);
}

/** A field's name, for a message. A key that reads like prose may be the user's text, and is withheld. */
export function safeName(name: string): string {
  return looksLikeName(name) ? name : '(name withheld)';
}
