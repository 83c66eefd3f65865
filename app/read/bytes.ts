import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Chunks } from './frame.ts';

export const CHUNK_BYTES = 256 * 1024;
/** A small file may be all repeats, so limits.expansion lets this much through. */
const FREE_EXPANSION = { bytes: 64_000_000, lines: 100_000 };

export interface Peeked {
  head: Buffer;
  /** All the bytes, the head included. */
  chunks: Chunks;
}

/** Reads until `enough` says so or the input ends. */
export async function peek(source: Chunks, enough: (head: Buffer) => boolean): Promise<Peeked> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  let rest: () => Chunks | Buffer[] = () => ({ [Symbol.asyncIterator]: () => iterator });
  try {
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
      head = Buffer.concat([head, next.value]);
      if (enough(head)) break;
    }
  } catch (error) {
    if (head.length === 0) throw error;
    // The records before the failure come first.
    rest = (): never => {
      throw error;
    };
  }
  async function* chunks(): Chunks {
    try {
      yield head;
      yield* rest();
    } finally {
      await iterator.return?.();
    }
  }
  return { head, chunks: chunks() };
}

export function countNewlines(text: Buffer | string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

export async function* gunzipped(source: Chunks, { limits }: Config): Chunks {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let [size, lines] = [0, 0];
  // A failure on either side reaches the loop through the stream.
  for await (const chunk of pipeline(source, gunzip, () => {})) {
    size += chunk.length;
    const isSwollen = size > gunzip.bytesWritten * limits.expansion;
    if (isSwollen) lines += countNewlines(chunk);
    if (isSwollen && (size > FREE_EXPANSION.bytes || lines > FREE_EXPANSION.lines)) {
      const reason = `The gzip data expands over ${limits.expansion} times, past the limit (limits.expansion).`;
      throw new Refusal('expansion-too-large', reason);
    }
    yield chunk;
  }
}
