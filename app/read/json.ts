import type { Config } from '../../schemas/config/index.ts';
import { type Chunks, type Found, RecordBuffer } from './frame.ts';

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] =
  Buffer.from('\n ",\\[]{}');

/**
 * Finds where records begin and end in a JSON array, or in objects printed over several lines. It
 * only counts brackets, so that `clean` rejects one malformed record and the rest are still read.
 */
class Splitter {
  readonly #buffer: RecordBuffer;
  #line = 1;
  #recordLine = 0;
  #inArray = false;
  #inRecord = false;
  #inString = false;
  #escaped = false;
  #depth = 0;

  constructor(config: Config) {
    this.#buffer = new RecordBuffer(config);
  }

  split(chunk: Buffer): Found[] {
    const found: Found[] = [];
    let start = 0;
    for (let i = 0; i < chunk.length; i++) {
      if (this.#inString) {
        i = this.#skipString(chunk, i);
        continue;
      }
      const byte = chunk[i];
      if (byte === NEWLINE) this.#line++;
      if (!this.#inRecord) {
        if (!this.#begins(byte)) continue;
        start = i;
      }
      const end = this.#endAt(byte, i);
      if (end < 0) continue;
      this.#buffer.add(chunk.subarray(start, end));
      found.push(this.#buffer.take(this.#recordLine));
      this.#inRecord = false;
    }
    if (this.#inRecord) this.#buffer.add(chunk.subarray(start));
    return found;
  }

  finish(): Found[] {
    if (this.#inRecord)
      return [{ ...this.#buffer.take(this.#recordLine), isCutShort: this.#inArray || this.#depth > 0 }];
    if (!this.#inArray) return [];
    const fault = { code: 'bad-json', reason: 'The array is never closed: the input was cut short.' };
    return [{ json: '', fault, line: Math.max(this.#line, this.#recordLine + 1), isCutShort: true }];
  }

  /** Moves to the string's last byte in this chunk. A line break, which JSON forbids there, ends it too. */
  #skipString(chunk: Buffer, from: number): number {
    let i = this.#escaped ? from + 1 : from;
    while (i < chunk.length && chunk[i] !== QUOTE && chunk[i] !== NEWLINE)
      i += chunk[i] === BACKSLASH ? 2 : 1;
    this.#escaped = i > chunk.length;
    this.#inString = i >= chunk.length;
    if (chunk[i] === NEWLINE) this.#line++;
    return i;
  }

  #begins(byte: number): boolean {
    // Bytes past ASCII between records are a byte-order mark.
    if (byte <= SPACE || byte === COMMA || byte > 0x7f) return false;
    if (byte === (this.#inArray ? CLOSE_LIST : OPEN_LIST)) {
      this.#inArray = !this.#inArray;
      return false;
    }
    this.#inRecord = true;
    // Records that share a line are numbered on from it, so an array on one line counts 1, 2, 3.
    this.#recordLine = Math.max(this.#line, this.#recordLine + 1);
    return true;
  }

  /** Where the record ends if this byte ends it, or -1. */
  #endAt(byte: number, index: number): number {
    if (byte === QUOTE) this.#inString = true;
    else if (byte === OPEN || byte === OPEN_LIST) this.#depth++;
    else if (this.#depth > 0)
      return (byte === CLOSE || byte === CLOSE_LIST) && --this.#depth === 0 ? index + 1 : -1;
    else if (byte === COMMA || byte === NEWLINE) return index;
    else if (byte === CLOSE_LIST && this.#inArray) {
      this.#inArray = false;
      return index;
    }
    return -1;
  }
}

export async function* readJsonArray(chunks: Chunks, config: Config): AsyncGenerator<Found[]> {
  const splitter = new Splitter(config);
  for await (const chunk of chunks) yield splitter.split(chunk);
  yield splitter.finish();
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
  // The last line has no line break, which is fine if its brackets close.
  const last = new Splitter(config);
  last.split(buffer.bytes);
  const isCutShort = last.finish()[0]?.isCutShort;
  yield endLine([]).map((found) => ({ ...found, isCutShort }));
}
