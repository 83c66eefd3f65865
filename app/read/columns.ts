// What the columns of a CSV or TSV file mean, where every cell is text.
import { messagesIn } from '../../operators/clean/chat.ts';
import { type FieldName, normalizeName, type Place, placeOf } from '../../operators/clean/field-names.ts';
import { isFields, structureIn } from '../../operators/clean/json.ts';
import { Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';

export interface Column {
  name: string;
  field: FieldName | undefined;
  /** Undefined for an empty cell. May throw a Refusal. */
  read(cell: string): unknown;
}

/** How R, pandas, SQL clients and spreadsheets write a missing value. */
const MISSING_VALUE = /^\s*(NA|#?N\/A|<NA>|NaN|NaT|null|None|\\N|[-–—])\s*$/i;
const DECIMAL_COMMA = /^\s*[+-]?\d+,\d+\s*$/;
const POINT_GROUPED = /^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$/;

export function placeOfColumn(name: string, { input }: Config): Place | null {
  const normalized = normalizeName(name);
  const mapped = Object.entries(input.fields).find(([, path]) => normalizeName(path) === normalized);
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
  return cell === '' || MISSING_VALUE.test(cell) ? undefined : structureIn(cell);
}

/** Spreadsheets separate by semicolons where the comma is the decimal mark, and the point groups thousands. */
function decimalCommaReader(): Column['read'] {
  let hasSeenComma = false;
  return (cell) => {
    if (hasSeenComma && POINT_GROUPED.test(cell)) {
      const remedy = 'Set input.decimal to comma or point.';
      throw new Refusal('ambiguous', `The file has decimal commas, and also ${cell.trim()}. ${remedy}`);
    }
    if (!DECIMAL_COMMA.test(cell)) return readValue(cell);
    hasSeenComma = true;
    return cell.replace(',', '.');
  };
}

function cellReader(place: Place | null, readAmount: Column['read']): Column['read'] {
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
      return readAmount;
    default:
      return readValue;
  }
}

export function columnsOf(header: readonly string[], delimiter: string, config: Config): Column[] {
  const readAmount =
    delimiter === ';' && config.input.decimal === undefined ? decimalCommaReader() : readValue;
  const taken = new Set<string>();
  return header.map((cell, index) => {
    const written = cell.trim();
    const name = written === '' || taken.has(written) ? `${written} (column ${index + 1})`.trim() : written;
    taken.add(name);
    const place = placeOfColumn(name, config);
    return { name, field: place?.field, read: cellReader(place, readAmount) };
  });
}
