import { normalizeName, type Place, placeOf } from './field-names.ts';
import type { Fields } from './json.ts';

/** A value and where it belongs in the record. `key` is the user's name for it. */
export interface Entry {
  key: string;
  place: Place;
  value: unknown;
}

function keyIn(parent: unknown, name: string): string | undefined {
  if (typeof parent !== 'object' || parent === null) return undefined;
  if (Array.isArray(parent) && /^-\d+$/.test(name)) return String(parent.length + Number(name));
  if (Object.hasOwn(parent, name)) return name;
  const normalized = normalizeName(name);
  return Object.keys(parent).find((key) => normalizeName(key) === normalized);
}

/** The keys that lead to a path's value. A key may itself hold dots, so the longest is tried first. */
function resolvePath(parent: unknown, steps: readonly string[]): string[] | null {
  if (steps.length === 0) return [];
  for (let taken = steps.length; taken > 0; taken--) {
    const key = keyIn(parent, steps.slice(0, taken).join('.'));
    const rest = key === undefined ? null : resolvePath((parent as Fields)[key], steps.slice(taken));
    if (key !== undefined && rest) return [key, ...rest];
  }
  return null;
}

/** Takes the fields that `input.fields` names out of the record. A path that it lacks is skipped. */
export function takeMapped(record: Fields, fields: Readonly<Record<string, string>>): Entry[] {
  const entries: Entry[] = [];
  const used: string[] = [];
  for (const [target, path] of Object.entries(fields)) {
    const keys = resolvePath(record, path.replace(/\[(-?\d+)\]/g, '.$1').split('.'));
    if (!keys) continue;
    const value = keys.reduce((parent: unknown, key) => (parent as Fields)[key], record);
    entries.push({ key: path, place: { ...(placeOf(target) as Place), rank: -1 }, value });
    if (keys.length === 1 || !placeOf(keys[0])) used.push(keys[0]);
  }
  for (const key of used) record[key] = undefined;
  return entries;
}
