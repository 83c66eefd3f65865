import { type Payload, readPayload, rejectedPayload } from '../../operators/clean/payload.ts';
import { tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';

/** One record as a reader found it. */
export interface Found extends Payload {
  line: number;
  /** The input ends inside this record, so more may be missing. */
  isCutShort?: boolean;
}

export type Chunks = AsyncIterable<Buffer>;

/** Collects one record's bytes across chunks, and stops keeping them once they are past the limit. */
export class RecordBuffer {
  readonly #config: Config;
  #parts: Buffer[] = [];
  #size = 0;

  constructor(config: Config) {
    this.#config = config;
  }

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.#parts);
  }

  add(bytes: Buffer): void {
    this.#size += bytes.length;
    if (this.#size <= this.#config.limits.recordBytes) this.#parts.push(bytes);
  }

  take(line: number): Found {
    const parts = this.#parts;
    const payload =
      this.#size > this.#config.limits.recordBytes
        ? rejectedPayload(tooLarge(this.#config))
        : readPayload(parts.length === 1 ? parts[0] : Buffer.concat(parts), this.#config);
    this.#parts = [];
    this.#size = 0;
    return { json: payload.json, fault: payload.fault, line };
  }
}
