import { type Payload, readPayload, rejectedPayload } from '../../operators/clean/payload.ts';
import { tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';

/** One record as a reader found it. */
export interface Found extends Payload {
  line: number;
  /** The input ends inside this record, so more may be missing. */
  isCutShort?: boolean;
  /** 0.1.0 rejected it unread, so it must stay out of the ids of the file's other records. */
  wasUnread?: boolean;
}

export type Chunks = AsyncIterable<Buffer>;

/** Collects one record's bytes across chunks, and stops keeping them once they are past the limit. */
export class RecordBuffer {
  readonly #config: Config;
  #parts: Buffer[] = [];
  #size = 0;
  #isFirst = true;
  #limit: number;

  constructor(config: Config) {
    this.#config = config;
    this.#limit = config.limits.recordBytes;
  }

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.#parts);
  }

  add(bytes: Buffer): void {
    this.#size += bytes.length;
    // A file's first object may be a whole export, around a list of records.
    if (this.#isFirst && this.#size > this.#limit) {
      this.#isFirst = false;
      const start = Buffer.concat([...this.#parts, bytes]).toString('latin1');
      if (/"\s*:\s*\[\s*\{/.test(start)) this.#limit = Math.max(this.#limit, this.#config.limits.blockBytes);
    }
    if (this.#size <= this.#limit) this.#parts.push(bytes);
  }

  take(line: number): Found {
    const { recordBytes } = this.#config.limits;
    const parts = this.#parts;
    const { json, fault } =
      this.#size > this.#limit
        ? rejectedPayload(tooLarge(this.#config))
        : readPayload(parts.length === 1 ? parts[0] : Buffer.concat(parts), this.#config, this.#limit);
    const wasUnread = this.#size > recordBytes;
    [this.#parts, this.#size, this.#isFirst, this.#limit] = [[], 0, false, recordBytes];
    return { json, fault, line, wasUnread };
  }
}
