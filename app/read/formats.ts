import { Readable } from 'node:stream';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { asUtf8, CHUNK_BYTES, gunzipped, isGzip, openSeekable, peek } from './bytes.ts';
import { Expander } from './expander.ts';
import type { Chunks, Found } from './frame.ts';
import { readJsonArray, readJsonLines } from './json.ts';
import { PostReferences } from './post-references.ts';

/** Unsupported formats that people may pass by mistake, by their first bytes. */
const OTHER_FORMATS: [start: string, advice: string][] = [
  ['\xd0\xcf\x11\xe0', 'This is an old or encrypted spreadsheet. Save it as xlsx or CSV.'],
  ['\x28\xb5\x2f\xfd', 'This is compressed with zstd. Pipe it in through `zstd -dc`.'],
  ['\xfd7zXZ', 'This is compressed with xz. Pipe it in through `xz -dc`.'],
];

const BODY_GROWTH = 4;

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
  notice?: (message: string) => void,
): AsyncGenerator<Found[]> {
  const raw = await peek(source, (head) => head.length >= 2);
  const zipped = isGzip(raw.head);
  const { head, chunks } = await peek(
    zipped ? gunzipped(raw.chunks, config) : raw.chunks,
    ({ length }) => length >= 6,
  );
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
  } else if (magic.startsWith('PK\x03\x04')) {
    yield* (await import('./xlsx.ts')).readXlsx(chunks, config, notice);
  } else {
    const text = await peek(asUtf8(head, chunks, config), isEnoughToDetect);
    if (text.head.subarray(0, 8).includes(0))
      throw new Refusal(
        'unreadable-input',
        'This is not UTF-8 text. If it is UTF-16, set input.encoding to utf-16le.',
      );
    if (isJson(opening(text.head), path)) yield* readJson(text.head, text.chunks, config);
    else yield* (await import('./delimited.ts')).readDelimited(text.chunks, config);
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
  const expander = new Expander(config);
  const records: Found[] = [];
  let room = BODY_GROWTH * config.limits.bodyBytes;
  for (const row of (await Readable.from(batches).toArray()).flat()) {
    for (const { json, fault } of expander.expand(row)) {
      records.push({ json, fault, line: row.line });
      room -= json.length;
      if (room < 0)
        throw new PlumblineError(
          'body-too-large',
          `The body's lists give records of over ${BODY_GROWTH} times limits.bodyBytes.`,
        );
    }
  }
  return records;
}
