// What the columns of a CSV or TSV file mean, where every cell is text.
import { messagesIn } from '../../operators/clean/chat.ts';
import { fold, type Place, placeOf } from '../../operators/clean/field-names.ts';
import { isFields, structureIn } from '../../operators/clean/json.ts';
import type { Config } from '../../schemas/config/index.ts';

export interface Column {
  name: string;
  /** Undefined for a cell that says nothing. */
  read(cell: string): unknown;
}

/** How R, pandas, SQL clients and spreadsheets write a gap. */
const GAP = /^\s*(NA|#?N\/A|<NA>|NaN|NaT|null|None|\\N|[-–—])\s*$/i;
const DECIMAL_COMMA = /^\s*[+-]?\d+,\d+\s*$/;

export function placeOfColumn(name: string, { input }: Config): Place | null {
  const folded = fold(name);
  const mapped = Object.entries(input.fields).find(([, path]) => fold(path) === folded);
  return placeOf(mapped?.[0] ?? name);
}

/** A summary may itself be JSON, so only a conversation or a whole side counts as structure. */
function readSummary(cell: string, isSide: boolean): unknown {
  const value = structureIn(cell);
  return messagesIn(value) || (isSide && isFields(value) && ('text' in value || 'scores' in value))
    ? value
    : cell;
}

function readDocuments(cell: string): unknown {
  const value = structureIn(cell);
  const isList = Array.isArray(value) && value.every((item) => typeof item === 'string');
  return isList || messagesIn(value) ? value : cell || undefined;
}

function readValue(cell: string): unknown {
  return cell === '' || GAP.test(cell) ? undefined : structureIn(cell);
}

function cellReader(place: Place | null, commaIsDecimal: boolean): Column['read'] {
  switch (place?.field) {
    case 'a':
    case 'b':
    case 'text':
      return (cell) => readSummary(cell, place.field !== 'text');
    case 'source':
    case 'references':
      return readDocuments;
    case 'title':
    case 'query':
      return (cell) => cell || undefined;
    case 'system':
    case 'tags':
      // `none` and `NA` are names that a system or a region may have.
      return (cell) => (place.part === null ? structureIn(cell) : cell) || undefined;
    case 'scores':
    case 'ratings':
      return (cell) => readValue(commaIsDecimal && DECIMAL_COMMA.test(cell) ? cell.replace(',', '.') : cell);
    default:
      return readValue;
  }
}

export function columnsOf(header: readonly string[], delimiter: string, config: Config): Column[] {
  // Spreadsheets separate by semicolons exactly where the comma is the decimal mark.
  const commaIsDecimal = delimiter === ';' && config.input.decimal === undefined;
  const taken = new Set<string>();
  return header.map((cell, index) => {
    const written = cell.trim();
    const name = written === '' || taken.has(written) ? `${written} (column ${index + 1})`.trim() : written;
    taken.add(name);
    return { name, read: cellReader(placeOfColumn(name, config), commaIsDecimal) };
  });
}
