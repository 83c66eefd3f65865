import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Chunks } from './frame.ts';

export const CHUNK_BYTES = 256 * 1024;
/** A small file may compress very well, so limits.expansion applies only above this size. */
const ALWAYS_ALLOWED = { bytes: 64_000_000, lines: 100_000 };

/** Reads a `head` until it is `enough` or the input ends. `chunks` yields all the bytes, the head included. */
export async function peek(
  source: Chunks,
  enough: (head: Buffer) => boolean,
): Promise<{ head: Buffer; chunks: Chunks }> {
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
    // Throw later, so that the records before the failure are still read.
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
    const isOverRatio = size > gunzip.bytesWritten * limits.expansion;
    if (isOverRatio) lines += countNewlines(chunk);
    if (isOverRatio && (size > ALWAYS_ALLOWED.bytes || lines > ALWAYS_ALLOWED.lines)) {
      const reason = `The gzip data expands over ${limits.expansion} times, past the limit (limits.expansion).`;
      throw new Refusal('expansion-too-large', reason);
    }
    yield chunk;
  }
}

/** Parquet and Arrow keep their index at the end, so a stream is first copied to an unlinked file. */
export async function openSeekable(source: string | Chunks): Promise<FileHandle> {
  if (typeof source === 'string') return open(source);
  const path = join(tmpdir(), `plumbline-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await rm(path);
    await writeFile(file, source);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

const BYTE_ORDER_MARKS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };

/** Text as UTF-8. A byte-order mark names its encoding, or else `input.encoding` does. */
export async function* asUtf8(head: Buffer, chunks: Chunks, { input }: Config): Chunks {
  const [marked] =
    Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => head.toString('hex', 0, 3).startsWith(mark)) ?? [];
  const decoder = new TextDecoder(marked ?? input.encoding, { fatal: true });
  if (decoder.encoding === 'utf-8') return yield* chunks;
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}
