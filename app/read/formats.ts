import { Readable } from 'node:stream';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { CHUNK_BYTES, gunzipped, isGzip, openSeekable, peek } from './bytes.ts';
import type { Chunks, Found } from './frame.ts';
import { readJsonArray, readJsonLines } from './json.ts';
import { PostReferences } from './post-references.ts';

/** Unsupported formats that people may pass by mistake, by their first bytes. */
const OTHER_FORMATS: [start: string, advice: string][] = [
  ['PK\x03\x04', 'This is a zip archive or a spreadsheet. Unpack it, or save it as CSV.'],
  ['\xd0\xcf\x11\xe0', 'This is a spreadsheet. Save it as CSV.'],
  ['\x28\xb5\x2f\xfd', 'This is compressed with zstd. Pipe it in through `zstd -dc`.'],
  ['\xfd7zXZ', 'This is compressed with xz. Pipe it in through `xz -dc`.'],
  ['\xff\xfe', 'This is UTF-16. Save it as UTF-8.'],
  ['\xfe\xff', 'This is UTF-16. Save it as UTF-8.'],
];

function opening(head: Buffer): string {
  return head.toString('utf8', 0, CHUNK_BYTES).trimStart();
}

function isEnoughToDetect(head: Buffer): boolean {
  return head.length >= CHUNK_BYTES || /^(\{.*\}\s*\n|[^{].*\n[\s\S]{8})/.test(opening(head));
}

/** JSON Lines, unless it opens with an array of objects or with an object spread over lines. */
export function readJson(head: Buffer, chunks: Chunks, config: Config): AsyncIterable<Found[]> {
  const spread = /^(\[\s*(\{|\]\s*$)|\[[^{\n]*\{.*\]\s*$|\[\r?\n|\{(.*[,{[])? *\r?\n\s*")/.test(
    opening(head),
  );
  return (spread ? readJsonArray : readJsonLines)(chunks, config);
}

/**
 * The records in a file or pipe. The format is detected from the content, or from the name for text that
 * starts with no bracket or brace. `seekable` says that `path` can be read again, out of order.
 */
export async function* readAnyFormat(
  source: Chunks,
  path: string,
  seekable: boolean,
  config: Config,
  onProgress: (share: number) => void,
): AsyncGenerator<Found[]> {
  const raw = await peek(source, (head) => head.length >= 2);
  const zipped = isGzip(raw.head);
  const { head, chunks } = await peek(zipped ? gunzipped(raw.chunks, config) : raw.chunks, isEnoughToDetect);
  const magic = head.toString('latin1', 0, 6);
  const other = OTHER_FORMATS.find(([start]) => magic.startsWith(start));
  if (other) throw new Refusal('unreadable-input', other[1]);
  const isParquet = magic.startsWith('PAR1');
  if (isParquet || magic === 'ARROW1' || magic.startsWith('\xff\xff\xff\xff')) {
    const read = isParquet
      ? (await import('./parquet.ts')).readParquet
      : (await import('./arrow.ts')).readArrow;
    const file = await openSeekable(seekable && !zipped ? path : chunks);
    try {
      yield* read(file, config, onProgress);
    } finally {
      await file.close();
    }
  } else if (isJson(opening(head), path)) {
    yield* readJson(head, chunks, config);
  } else {
    const { readDelimited } = await import('./delimited.ts');
    yield* readDelimited(chunks, config);
  }
}

function isJson(text: string, path: string): boolean {
  // No table opens with a line this long, and the JSON Lines reader can skip it.
  if (/^(\{|\[\s*[{\]]|$|.{32768})/.test(text)) return true;
  if (/\.[ct]sv(\.gz)?$/i.test(path)) return false;
  return /\.(jsonl|ndjson|json)(\.gz)?$/i.test(path) || /^\{"/m.test(text);
}

/** The records in an HTTP body: JSON Lines, a JSON array or one object. */
export async function readBody(bytes: Buffer, config: Config): Promise<Found[]> {
  const batches = new PostReferences().fill(readJson(bytes, Readable.from(bytes), config));
  return (await Readable.from(batches).toArray()).flat();
}
