import { finished } from 'node:stream/promises';
import { type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { NOT_UTF8, rejectedPayload } from '../../operators/clean/payload.ts';
import { looksLikeName, orRefusal, Refusal, tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { countNewlines, peek } from './bytes.ts';
import { type Column, columnsOf, placeOfColumn } from './columns.ts';
import type { Chunks, Found } from './frame.ts';
import { tableRow } from './table-row.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const HEADER_WITHIN = { bytes: 32_768, rows: 30 };
/** A row this many times past limits.recordBytes stops the reading: it probably has an unclosed quote. */
const MOST_ROW_OVERRUN = 8;
const ESSENTIAL_FIELDS = new Set<Column['field']>(['source', 'text', 'a', 'b']);
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const UNCLOSED = new Refusal(
  'bad-row',
  'A quote opens in this row and is never closed, so no later row is read.',
);

const LENIENT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  skip_records_with_error: true,
};

interface Header {
  delimiter: string;
  /** The number of rows above it. */
  index: number;
  cells: string[];
}

/** How many of our fields a row names. A lone `a` or `b` is a vote rather than a name. */
function fieldsNamed(cells: string[], config: Config): number {
  const places = cells.flatMap((cell) => placeOfColumn(cell, config) ?? []);
  const distinct = new Set(places.map(({ side, field, part }) => `${side}.${field}.${part}`));
  return distinct.size === 1 && /^[ab]$/.test(places[0].field) ? 0 : distinct.size;
}

/** The delimiter and row that name the most fields, which skips any title above the header. */
function findHeader(head: Buffer, config: Config): Header {
  const start = head.subarray(0, HEADER_WITHIN.bytes);
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const rows = parseAll(start, { ...LENIENT, delimiter, to: HEADER_WITHIN.rows });
    return rows.map((cells, index) => ({ delimiter, index, cells, named: fieldsNamed(cells, config) }));
  });
  const [best] = candidates.toSorted(
    (x, y) => y.named - x.named || x.index - y.index || y.cells.length - x.cells.length,
  );
  if (best?.named > 0) return best;
  const [first] = candidates.toSorted((x, y) => x.index - y.index || y.cells.length - x.cells.length);
  // Without a header, the first row is the user's text.
  const names = first?.cells.map((cell) => cell.trim()).filter(Boolean) ?? [];
  const isHeader = names.length > 1 && names.every(looksLikeName);
  const columns = isHeader ? ` Its columns are: ${names.slice(0, 12).join(', ')}.` : '';
  const reason = `The file is not JSON, and has no header with a known column such as text or summary_a.${columns}`;
  throw new Refusal('not-a-record', `${reason} Map other names with input.fields.`);
}

/** Throws a Refusal. */
function recordOf(cells: string[], columns: Column[]): object {
  if (cells.length < columns.length || !cells.slice(columns.length).every(isEmpty)) {
    throw new Refusal('bad-row', `The row has ${cells.length} cells, and the header ${columns.length}.`);
  }
  // One empty summary is a bad output. A row with no source and no summaries at all is not a record.
  const essentials = cells.filter((_, i) => ESSENTIAL_FIELDS.has(columns[i]?.field));
  const isFeedback = columns.some(({ field }, i) => field === 'about' && !isEmpty(cells[i]));
  if (!isFeedback && essentials.length > 1 && essentials.every(isEmpty)) {
    throw new Refusal('not-a-record', 'The row has no source and no summary. Is it a total or a note?');
  }
  return Object.fromEntries(columns.map(({ name, read }, i) => [name, read(cells[i])]));
}

function isEmpty(cell: string): boolean {
  return cell.trim() === '';
}

/** CSV and TSV. */
export async function* readDelimited(source: Chunks, config: Config): AsyncGenerator<Found[]> {
  const { head, chunks } = await peek(source, ({ length }) => length >= HEADER_WITHIN.bytes);
  let skip = head.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  const header = findHeader(head.subarray(skip), config);
  const columns = columnsOf(header.cells, header.delimiter, config);
  const found: Found[] = [];
  let [rows, line, unfinishedBytes] = [0, 1, 0];

  // The parser writes U+FFFD for bad bytes. That marks a bad row only in a file that has such bytes.
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let hasBadBytes = false;
  let endsMidLine = false;

  function onRow(cells: string[]): null {
    // Concatenated files repeat their header.
    const isHeader =
      rows++ <= header.index || header.cells.every((name, i) => name === cells[i]?.replace(/^\ufeff/, ''));
    if (!isHeader && !cells.every(isEmpty)) {
      const isGarbled = hasBadBytes && cells.some((cell) => cell.includes('\ufffd'));
      const record = isGarbled ? NOT_UTF8 : orRefusal(() => recordOf(cells, columns));
      found.push({
        ...tableRow(record, config),
        line,
        isCutShort: endsMidLine && cells.length < columns.length,
      });
    }
    line += cells.reduce((lines, cell) => lines + countNewlines(cell), 1);
    unfinishedBytes = 0;
    return null;
  }

  const parser = parse({
    ...LENIENT,
    delimiter: header.delimiter,
    on_record: onRow,
    on_skip: () => void found.push({ ...rejectedPayload(UNCLOSED), line, isCutShort: true }),
  }).resume();
  let lastByte: number | undefined;
  for await (const chunk of chunks) {
    lastByte = chunk.at(-1) ?? lastByte;
    unfinishedBytes += chunk.length;
    try {
      utf8.decode(chunk, { stream: true });
    } catch {
      hasBadBytes = true;
    }
    await new Promise((written) => parser.write(chunk.subarray(skip), written));
    skip = 0;
    yield found.splice(0);
    if (unfinishedBytes > MOST_ROW_OVERRUN * config.limits.recordBytes) throw tooLarge(config);
  }
  endsMidLine = lastByte !== 0x0a && lastByte !== 0x0d;
  await finished(parser.end());
  yield found;
}
