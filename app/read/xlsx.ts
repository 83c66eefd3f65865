import { unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { orRefusal, Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { columnsOf } from './columns.ts';
import type { Chunks, Found } from './frame.ts';
import { chooseHeader, HEADER_WITHIN_ROWS, type Header, isData, recordOf } from './table.ts';
import { checkBlock, tableRows } from './table-row.ts';

const CELL_ADDRESS = /<(?:\w+:)?(?:c|row)\s[^<>]*?\br=["']([A-Z]*)(\d+)/g;
const MERGED_DOWN = /mergeCell ref="[A-Z]+(\d+):[A-Z]+(?!\1")\d/;
const CELL_BYTES = 8;

/** The library unpacks everything, and fills each sheet up to its farthest cell, so both sizes are checked first. */
function inspect(zip: Uint8Array, config: Config, notice?: (message: string) => void): void {
  let size = 0;
  const files = unzipSync(zip, {
    filter({ name, originalSize }): boolean {
      size += originalSize;
      checkBlock(size, 'The unpacked workbook', config);
      return name.endsWith('.xml');
    },
  });
  if (!Object.keys(files).some((name) => name.endsWith('workbook.xml')))
    throw new Refusal(
      'unreadable-input',
      'This zip archive is not an xlsx workbook. Unpack it, or save it as xlsx.',
    );
  let cells = 0;
  for (const { buffer, byteOffset, length } of Object.values(files)) {
    const xml = Buffer.from(buffer, byteOffset, length).toString('latin1');
    if (MERGED_DOWN.test(xml))
      notice?.('Some cells are merged across rows. Only the first row gets their value.');
    let [rows, columns] = [0, 0];
    for (const [, letters, row] of xml.matchAll(CELL_ADDRESS)) {
      rows = Math.max(rows, Number(row));
      columns = Math.max(
        columns,
        [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0),
      );
    }
    cells += rows * (columns + 4);
  }
  checkBlock(cells * CELL_BYTES, 'The grid of cells', config);
}

function textOf(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? '');
  // A time is stored as a fraction of a day, which makes 10:00 come back as 09:59:59.999.
  return new Date(Math.round(cell.getTime() / 10) * 10).toJSON() ?? '';
}

/** Every sheet that has a header. */
export async function* readXlsx(
  chunks: Chunks,
  config: Config,
  notice?: (message: string) => void,
): AsyncGenerator<Found[]> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    checkBlock(size, 'The workbook', config);
    parts.push(chunk);
  }
  const zip = new Uint8Array(Buffer.concat(parts.splice(0)));
  inspect(zip, config, notice);
  const sheets = (await readWorkbook(zip.buffer, { trim: false })).map(({ sheet, data }) => {
    const rows = data.map((row) => row.map(textOf));
    const candidates = rows
      .slice(0, HEADER_WITHIN_ROWS)
      .map((cells, index) => ({ delimiter: '', index, cells }));
    return { name: sheet, rows, header: orRefusal(() => chooseHeader(candidates, config)) };
  });
  if (sheets.every(({ header }) => header instanceof Refusal)) throw sheets[0].header;
  for (const { name, rows, header } of sheets) {
    if (header instanceof Refusal) {
      if (rows.length > 0) notice?.(`The sheet ${JSON.stringify(name)} has no known column, and is skipped.`);
      continue;
    }
    const columns = columnsOf(header.cells, header.delimiter, config);
    function* records(from: Header): Generator<object | null> {
      for (const [index, cells] of rows.entries())
        yield index > from.index && isData(cells, from) ? orRefusal(() => recordOf(cells, columns)) : null;
    }
    yield* tableRows(records(header), 1, config);
  }
}
