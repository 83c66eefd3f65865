import { createReadStream } from 'node:fs';
import { rejectedPayload } from '../../operators/clean/payload.ts';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { hasErrorCode, messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import type { RawRow } from '../../schemas/rows.ts';
import { CHUNK_BYTES } from './bytes.ts';
import { openExpansion } from './expansion.ts';
import { type InputFile, listFiles, partitionColumns, STDIN } from './files.ts';
import { readAnyFormat } from './formats.ts';
import type { Chunks, Found } from './frame.ts';
import { withPositionIds } from './position-ids.ts';
import { PostReferences } from './post-references.ts';

export interface ReadHooks {
  /** `bytesTotal` is null when an input is a pipe. */
  progress?(bytesRead: number, bytesTotal: number | null): void;
  /** A warning for the user, such as a file that is skipped. */
  notice?(message: string): void;
  /** Milliseconds that a pipe's first records wait for the rest, on which their ids depend. Default: no limit. */
  pipeWait?: number;
}

/** A file that breaks part-way keeps its earlier records, and ends with one rejection that says why. */
async function* readFile(
  { path, size }: InputFile,
  config: Config,
  onProgress: (bytes: number) => void,
  onDamage: (message: string) => void,
  notice: ReadHooks['notice'],
): AsyncGenerator<Found[]> {
  const stream = path === STDIN ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let bytes = 0;
  async function* counted(): Chunks {
    for await (const chunk of stream) {
      bytes += chunk.length;
      onProgress(bytes);
      yield chunk;
    }
  }
  const onShare = (share: number): void => onProgress(Math.max(bytes, Math.round(share * (size ?? 0))));
  const seekable = size !== null && path !== STDIN;
  let line = 0;
  try {
    for await (const found of readAnyFormat(counted(), path, seekable, config, onShare, notice)) {
      line = found.at(-1)?.line ?? line;
      if (found.at(-1)?.isCutShort) onDamage(`${originOf(path)} is cut short at line ${line}.`);
      yield found;
    }
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).syscall) {
      throw new PlumblineError('unreadable-input', `Cannot read ${path}: ${messageOf(cause)}.`, { cause });
    }
    const refusal =
      cause instanceof Refusal
        ? cause
        : new Refusal('unreadable-input', `The file is damaged or cut short (${messageOf(cause)}).`);
    onDamage(`${originOf(path)} is not read${line > 0 ? ` past line ${line}` : ''}. ${refusal.reason}`);
    yield [{ ...rejectedPayload(refusal), line: line + 1 }];
  } finally {
    stream.destroy();
  }
}

function originOf(path: string): string {
  return path === STDIN ? 'stdin' : path;
}

/**
 * The records of files, folders and standard input (`-`), in order and in bounded memory. If a file could not be
 * read to its end, `incomplete-input` is thrown after the last record of the last file.
 */
export async function* readRecords(
  paths: readonly string[],
  config: Config,
  hooks: ReadHooks = {},
): AsyncGenerator<RawRow[]> {
  const files = listFiles(paths, hooks.notice);
  const sizes = files.map(({ size }) => size ?? Number.NaN);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const references = new PostReferences();
  let bytesRead = 0;
  const { expanded, finish } = openExpansion(config, hooks.notice);
  const damage: string[] = [];
  for (const file of files) {
    const origin = originOf(file.path);
    const before = bytesRead;
    const onProgress = (bytes: number): void => {
      bytesRead = before + bytes;
      hooks.progress?.(bytesRead, Number.isNaN(total) ? null : total);
    };
    const found = references.fill(
      readFile(file, config, onProgress, (message) => damage.push(message), hooks.notice),
    );
    const wait = file.size === null ? hooks.pipeWait : undefined;
    const onLive = (): void =>
      hooks.notice?.(
        `${origin} is still open, so it is read as a live stream: records without ids get other ids than in a file.`,
      );
    yield* expanded(withPositionIds(found, wait, onLive), origin, partitionColumns(file.path));
  }
  finish();
  if (damage.length > 0) throw new PlumblineError('incomplete-input', damage.join('\n'));
}

/** Ends quietly where `readRecords` throws for a damaged file, so that the caller can first finish its work. */
export async function* catchingDamage(
  rows: AsyncIterable<RawRow[]>,
  onDamage: (error: PlumblineError) => void,
): AsyncGenerator<RawRow[]> {
  try {
    yield* rows;
  } catch (error) {
    if (!hasErrorCode(error) || error.code !== 'incomplete-input') throw error;
    onDamage(error);
  }
}
