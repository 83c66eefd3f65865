import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Chunks } from './frame.ts';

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

export function checkBlock(bytes: number, what: string, { limits }: Config): void {
  if (bytes <= limits.blockBytes) return;
  const reason = `${what} takes ${bytes} bytes, over the limit of ${limits.blockBytes} (limits.blockBytes).`;
  throw new Refusal('block-too-large', reason);
}
