// Tables whose cells are text: CSV, TSV and spreadsheets.
import { looksLikeName, Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { type Column, placeOfColumn } from './columns.ts';

export const HEADER_WITHIN_ROWS = 30;
const ESSENTIAL_FIELDS = new Set<Column['field']>(['source', 'text', 'a', 'b']);

export interface Header {
  delimiter: string;
  /** The number of rows above it. */
  index: number;
  cells: string[];
}

export function isEmpty(cell: string): boolean {
  return cell.trim() === '';
}

/** How many of our fields a row names, and whether they would make a record. */
function fieldsNamed(cells: string[], config: Config): { named: number; isWhole: boolean } {
  const places = cells.flatMap((cell) => placeOfColumn(cell, config) ?? []);
  const distinct = new Set(places.map(({ side, field, part }) => `${side}.${field}.${part}`));
  const texts = places.filter(({ field }) => ESSENTIAL_FIELDS.has(field) || field === 'about');
  // A lone `a`, or `response_b`, is a vote rather than a name.
  const isWhole = texts.length > 1 || texts.some(({ side, field }) => !side && !/^[ab]$/.test(field));
  return { named: distinct.size === 1 && /^[ab]$/.test(places[0].field) ? 0 : distinct.size, isWhole };
}

function holdsNames(cells: string[]): boolean {
  const names = cells.filter((cell) => !isEmpty(cell));
  return names.length > 1 && names.every((name) => looksLikeName(name.trim()));
}

/** The row that names the most fields, which skips any title above the header. Throws a Refusal. */
export function chooseHeader(rows: readonly Header[], config: Config): Header {
  const candidates = rows
    .map((row) => ({ ...row, ...fieldsNamed(row.cells, config) }))
    .sort((x, y) => x.index - y.index || y.cells.length - x.cells.length);
  let [best] = candidates.toSorted((x, y) => y.named - x.named);
  if (best?.named > 0 && !best.isWhole) {
    // Values such as `model_a` look like names, so the header may be a row above with names that we do not know.
    const width = best.cells.filter((cell) => !isEmpty(cell)).length;
    const isAbove = ({ delimiter, cells }: Header): boolean =>
      delimiter === best.delimiter &&
      cells.filter((cell) => !isEmpty(cell)).length >= width &&
      holdsNames(cells);
    best = candidates.find((row) => row.index < best.index && isAbove(row)) ?? best;
  }
  if (best?.named > 0 || (best && config.input.each !== undefined)) return best;
  // Without a header, the first row is the user's text.
  const names = candidates[0]?.cells.map((cell) => cell.trim()).filter(Boolean) ?? [];
  const columns = holdsNames(names) ? ` Its columns are: ${names.slice(0, 12).join(', ')}.` : '';
  const reason = `The file is not JSON, and has no header with a known column such as text or summary_a.${columns}`;
  throw new Refusal('not-a-record', `${reason} Map other names with input.fields.`);
}

/** False for an empty row, and for the header, which concatenated files repeat. */
export function isData(cells: string[], header: Header): boolean {
  return !cells.every(isEmpty) && !header.cells.every((name, i) => name === cells[i]?.replace(/^\ufeff/, ''));
}

/** Throws a Refusal. Absent trailing cells are empty, unless a text or over half of the row is among them. */
export function recordOf(cells: string[], columns: Column[]): object {
  const isBroken =
    (cells.length < columns.length && cells.length < Math.max(2, columns.length / 2)) ||
    columns.slice(cells.length).some(({ field }) => ESSENTIAL_FIELDS.has(field));
  if (isBroken || !cells.slice(columns.length).every(isEmpty)) {
    throw new Refusal('bad-row', `The row has ${cells.length} cells, and the header ${columns.length}.`);
  }
  // One empty summary is a bad output. A row with no source and no summaries at all is not a record.
  const essentials = cells.filter((_, i) => ESSENTIAL_FIELDS.has(columns[i]?.field));
  const isFeedback = columns.some(({ field }, i) => field === 'about' && !isEmpty(cells[i] ?? ''));
  if (!isFeedback && essentials.length > 1 && essentials.every(isEmpty)) {
    throw new Refusal('not-a-record', 'The row has no source and no summary. Is it a total or a note?');
  }
  return Object.fromEntries(columns.map(({ name, read }, i) => [name, read(cells[i] ?? '')]));
}
