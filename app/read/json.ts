import type { Config } from '../../schemas/config/index.ts';
import { type Chunks, type Found, RecordBuffer } from './frame.ts';

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] =
  Buffer.from('\n ",\\[]{}');

/** Where a string ends, or past the chunk if it goes on. A line break, which JSON forbids there, ends it too. */
function stringEnd(chunk: Buffer, from: number): number {
  let i = from;
  while (i < chunk.length && chunk[i] !== QUOTE && chunk[i] !== NEWLINE) i += chunk[i] === BACKSLASH ? 2 : 1;
  return i;
}

/**
 * Finds where records begin and end in a JSON array, or in objects printed over several lines. It
 * only counts brackets, so that `clean` rejects one malformed record and the rest are still read.
 */
export async function* readJsonArray(chunks: Chunks, config: Config): AsyncGenerator<Found[]> {
  const buffer = new RecordBuffer(config);
  let [line, recordLine, depth] = [1, 0, 0];
  let [inArray, inRecord, inString, escaped] = [false, false, false, false];

  function begins(byte: number): boolean {
    // Bytes past ASCII between records are a byte-order mark.
    if (byte <= SPACE || byte === COMMA || byte > 0x7f) return false;
    if (byte === (inArray ? CLOSE_LIST : OPEN_LIST)) {
      inArray = !inArray;
      return false;
    }
    inRecord = true;
    // Records that share a line are numbered on from it, so an array on one line counts 1, 2, 3.
    recordLine = Math.max(line, recordLine + 1);
    return true;
  }

  /** Where the record ends if this byte ends it, or -1. */
  function endAt(byte: number, index: number): number {
    if (byte === QUOTE) inString = true;
    else if (byte === OPEN || byte === OPEN_LIST) depth++;
    else if (depth > 0) return (byte === CLOSE || byte === CLOSE_LIST) && --depth === 0 ? index + 1 : -1;
    else if (byte === COMMA || byte === NEWLINE) return index;
    else if (byte === CLOSE_LIST && inArray) {
      inArray = false;
      return index;
    }
    return -1;
  }

  function split(chunk: Buffer): Found[] {
    const found: Found[] = [];
    let start = 0;
    for (let i = 0; i < chunk.length; i++) {
      if (inString) {
        i = stringEnd(chunk, escaped ? i + 1 : i);
        escaped = i > chunk.length;
        inString = i >= chunk.length;
        if (chunk[i] === NEWLINE) line++;
        continue;
      }
      if (chunk[i] === NEWLINE) line++;
      if (!inRecord) {
        if (!begins(chunk[i])) continue;
        start = i;
      }
      const end = endAt(chunk[i], i);
      if (end < 0) continue;
      buffer.add(chunk.subarray(start, end));
      found.push(buffer.take(recordLine));
      inRecord = false;
    }
    if (inRecord) buffer.add(chunk.subarray(start));
    return found;
  }

  for await (const chunk of chunks) yield split(chunk);
  const fault = { code: 'bad-json', reason: 'The array is never closed: the input was cut short.' };
  if (inRecord) yield [buffer.take(recordLine)];
  else if (inArray) yield [{ json: '', fault, line: Math.max(line, recordLine + 1) }];
}

export async function* readJsonLines(chunks: Chunks, config: Config): AsyncGenerator<Found[]> {
  const buffer = new RecordBuffer(config);
  let line = 0;
  const endLine = (found: Found[]): Found[] => {
    line++;
    const record = buffer.isEmpty ? null : buffer.take(line);
    if (record?.json || record?.fault) found.push(record);
    return found;
  };
  for await (const chunk of chunks) {
    const found: Found[] = [];
    for (let start = 0; start < chunk.length; ) {
      const end = chunk[start] === NEWLINE ? start : chunk.indexOf(NEWLINE, start);
      if (end !== start) buffer.add(chunk.subarray(start, end < 0 ? chunk.length : end));
      if (end < 0) break;
      endLine(found);
      start = end + 1;
    }
    yield found;
  }
  yield endLine([]);
}
