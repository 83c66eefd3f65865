import { messagesIn } from './chat.ts';
import { fromDataSet } from './data-sets.ts';
import { type FieldName, type Place, placeOf, SIDE_FIELDS } from './field-names.ts';
import { type Fields, isFields } from './json.ts';

/** A value and where it belongs in the record. `key` is the user's name for it. */
export interface Entry {
  key: string;
  place: Place;
  value: unknown;
}

/** Called for each key that is ignored, with the reason. */
export type OnUnused = (key: string, why: 'unknown' | 'repeated' | 'misplaced' | 'unreadable') => void;

export const IGNORE: OnUnused = () => {};

/** NaN is how pandas writes a gap. */
export function isBlank(value: unknown): boolean {
  return value == null || Number.isNaN(value) || (typeof value === 'string' && value.trim() === '');
}

/** The value that a field takes. */
export function fieldValue(entries: readonly Entry[], field: FieldName): unknown {
  return entries.find(({ place, value }) => place.field === field && !isBlank(value))?.value;
}

function collect(record: Fields, side: 'a' | 'b' | null, entries: Entry[], unused: OnUnused): void {
  for (const name of Object.keys(record)) {
    const value = record[name];
    if (value == null) continue;
    const place = placeOf(name);
    const key = side ? `${side}.${name}` : name;
    if (place && !side) entries.push({ key, place, value });
    else if (place && !place.side && SIDE_FIELDS.has(place.field)) {
      entries.push({ key, place: { ...place, side }, value });
    } else unused(key, 'unknown');
  }
}

/** Every value with its place, with sides flattened, sorted so that the preferred name of a field is first. */
export function entriesOf(mapped: readonly Entry[], rest: Fields, unused: OnUnused): Entry[] {
  const outer = [...mapped];
  collect(fromDataSet(rest), null, outer, unused);
  const entries: Entry[] = [];
  for (const entry of outer) {
    const { field } = entry.place;
    if (field !== 'a' && field !== 'b') entries.push(entry);
    else if (isFields(entry.value) && !messagesIn([entry.value]))
      collect(entry.value, field, entries, unused);
    else entries.push({ ...entry, place: { ...entry.place, side: field, field: 'text' } });
  }
  return entries.sort((x, y) => x.place.rank - y.place.rank);
}
