import { existsSync, fstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';

export const STDIN = '-';

export interface InputFile {
  path: string;
  /** Null for a pipe. */
  size: number | null;
}

export const RESULT_FILES = [
  'metrics.jsonl',
  'scored.jsonl',
  'rejected.jsonl',
  'summary.json',
  'model.json',
  'metrics.prom',
  'report.html',
];

const DATA_FILE = /\.(jsonl|ndjson|json|csv|tsv|parquet|arrows?|feather|ipc|xlsx)(\.gz)?$/i;

/** part-2 comes before part-10, in every locale. */
function byName(x: string, y: string): number {
  const [first, second] = [x, y].map((name) => name.replace(/\d+/g, (digits) => digits.padStart(20, '0')));
  return first < second ? -1 : 1;
}

function isResultFolder(folder: string): boolean {
  return ['scored.jsonl', 'rejected.jsonl', 'metrics.jsonl'].every((name) => existsSync(join(folder, name)));
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (cause) {
    const why =
      (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'no such file or folder' : messageOf(cause);
    throw new PlumblineError('unreadable-input', `Cannot read ${path}: ${why}.`, { cause });
  }
}

function* filesIn(folder: string, skipped: string[]): Generator<InputFile> {
  const results = isResultFolder(folder) ? RESULT_FILES : [];
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((x, y) => byName(x.name, y.name))) {
    const path = join(folder, entry.name);
    // Spark and Hive keep their metadata under names that start with an underscore, and Excel its locks under ~$.
    if (/^([._]|~\$)/.test(entry.name) || results.includes(entry.name)) continue;
    if (entry.isDirectory() && !isResultFolder(path)) yield* filesIn(path, skipped);
    else if (DATA_FILE.test(entry.name) && statOf(path).isFile()) yield { path, size: statOf(path).size };
    else skipped.push(path);
  }
}

/** The files that the paths name, in order. It fails before anything is read if one is missing. */
export function listFiles(paths: readonly string[], notice?: (message: string) => void): InputFile[] {
  return paths.flatMap((path): InputFile[] => {
    const stats = path === STDIN ? fstatSync(0) : statOf(path);
    if (!stats.isDirectory()) return [{ path, size: stats.isFile() ? stats.size : null }];
    const skipped: string[] = [];
    const files = [...filesIn(path, skipped)];
    if (files.length === 0) {
      const formats = 'JSON Lines, JSON, CSV, TSV, Parquet, Arrow or xlsx';
      throw new PlumblineError('unreadable-input', `The folder ${path} holds no ${formats} file.`);
    }
    const more = skipped.length > 3 ? ` and ${skipped.length - 3} more` : '';
    if (skipped.length > 0) notice?.(`Skipped, as not data files: ${skipped.slice(0, 3).join(', ')}${more}.`);
    return files;
  });
}

/** Throws if one of the files to be written is among the inputs, under any name or link. */
export function checkNotInput(outputs: readonly string[], inputs: readonly string[]): void {
  const identity = (path: string): string | undefined => {
    const options = { bigint: true, throwIfNoEntry: false } as const;
    const stats = path === STDIN ? fstatSync(0, options) : statSync(path, options);
    return stats && `${stats.dev}:${stats.ino}`;
  };
  const read = new Set(listFiles(inputs).map(({ path }) => identity(path)));
  const clash = outputs.find((path) => read.has(identity(path)));
  if (clash) throw new PlumblineError('output-is-input', `${clash} is an input, and would be replaced.`);
}

/** The columns that Hive, Spark and pandas move into the names of folders: `model=v2/language=de/`. */
export function partitionColumns(path: string): Record<string, string> | undefined {
  const columns = dirname(path)
    .split(sep)
    .map((folder) => /^([^=]+)=(.+)$/.exec(folder)?.slice(1).map(percentDecoded))
    .filter(
      (column): column is string[] => column !== undefined && column[1] !== '__HIVE_DEFAULT_PARTITION__',
    );
  return columns.length > 0 ? Object.fromEntries(columns) : undefined;
}
