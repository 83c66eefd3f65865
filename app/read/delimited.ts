import { finished } from 'node:stream/promises';
import { type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { NOT_UTF8, rejectedPayload } from '../../operators/clean/payload.ts';
import { orRefusal, Refusal, tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { countNewlines, peek } from './bytes.ts';
import { columnsOf } from './columns.ts';
import type { Chunks, Found } from './frame.ts';
import { chooseHeader, HEADER_WITHIN_ROWS, type Header, isData, recordOf } from './table.ts';
import { tableRow } from './table-row.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const HEADER_WITHIN_BYTES = 32_768;
/** A row this many times past limits.recordBytes stops the reading: it probably has an unclosed quote. */
const MOST_ROW_OVERRUN = 8;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const UNCLOSED = new Refusal(
  'bad-row',
  'A quote opens in this row and is never closed, so no later row is read.',
);
const CUT_SHORT = new Refusal('bad-row', 'The file ends within this row.');

const LENIENT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  skip_records_with_error: true,
};

const NOT_UTF8_FILE = new Refusal(
  'not-utf8',
  'It is not UTF-8. Set input.encoding, for Excel usually to windows-1252; or to utf-8, which rejects only the bad rows.',
);

function findHeader(head: Buffer, config: Config): Header {
  const start = head.subarray(0, HEADER_WITHIN_BYTES);
  const rows = DELIMITERS.flatMap((delimiter) =>
    parseAll(start, { ...LENIENT, delimiter, to: HEADER_WITHIN_ROWS }).map((cells, index) => ({
      delimiter,
      index,
      cells,
    })),
  );
  return chooseHeader(rows, config);
}

/** CSV and TSV. */
export async function* readDelimited(source: Chunks, config: Config): AsyncGenerator<Found[]> {
  const { head, chunks } = await peek(source, ({ length }) => length >= HEADER_WITHIN_BYTES);
  const isMarked = head.subarray(0, 3).equals(BYTE_ORDER_MARK);
  let skip = isMarked ? 3 : 0;
  const header = findHeader(head.subarray(skip), config);
  const columns = columnsOf(header.cells, header.delimiter, config);
  const found: Found[] = [];
  let [rows, line, unfinishedBytes] = [0, 1, 0];

  // The parser writes U+FFFD for bad bytes. That marks a bad row only in a file that has such bytes.
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let hasBadBytes = false;
  let endsMidLine = false;
  let fewestCells = columns.length;

  function onRow(cells: string[]): null {
    if (rows++ > header.index && isData(cells, header)) {
      const isGarbled = hasBadBytes && cells.some((cell) => cell.includes('\ufffd'));
      const lacksKnownCell = columns.slice(cells.length).some(({ field }) => field);
      // Some writers leave out empty trailing cells, but then in other rows too.
      const isCutShort = endsMidLine && cells.length < fewestCells && lacksKnownCell;
      const record = isGarbled
        ? NOT_UTF8
        : isCutShort
          ? CUT_SHORT
          : orRefusal(() => recordOf(cells, columns));
      found.push({ ...tableRow(record, config), line, isCutShort, wasUnread: cells.length < columns.length });
      fewestCells = Math.min(fewestCells, cells.length);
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
      // The rows that happen to be ASCII would be a biased part of the file, and get other ids than in all of it.
      if (config.input.encoding === undefined && !isMarked) throw NOT_UTF8_FILE;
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
