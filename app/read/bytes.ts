import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Chunks } from './frame.ts';

export const CHUNK_BYTES = 256 * 1024;
/** A small file may be all repeats, so limits.expansion applies only past this size. */
const FREE_EXPANSION = 64_000_000;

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

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

export async function* gunzipped(source: Chunks, { limits }: Config): Chunks {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let size = 0;
  // A failure on either side reaches the loop through the stream.
  for await (const chunk of pipeline(source, gunzip, () => {})) {
    size += chunk.length;
    if (size > FREE_EXPANSION && size > gunzip.bytesWritten * limits.expansion) {
      const reason = `The gzip data expands over ${limits.expansion} times, past the limit (limits.expansion).`;
      throw new Refusal('expansion-too-large', reason);
    }
    yield chunk;
  }
}
