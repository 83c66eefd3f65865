import type { Entry } from './entries.ts';
import { normalizeName, type Place, placeOf } from './field-names.ts';
import { type Fields, scalarText, structureIn } from './json.ts';

/** In `scores.{metric}`, the name comes from the record's own `metric`. */
const NAME_FROM_PATH = /^\{(.+)\}$/;

export interface Match {
  keys: string[];
  value: unknown;
  /** The path leads through JSON that is inside a string. */
  isEmbedded: boolean;
}

function keyIn(parent: unknown, name: string): string | undefined {
  if (typeof parent !== 'object' || parent === null) return undefined;
  if (Array.isArray(parent) && /^-\d+$/.test(name)) return String(parent.length + Number(name));
  if (Object.hasOwn(parent, name)) return name;
  const normalized = normalizeName(name);
  return Object.keys(parent).find((key) => normalizeName(key) === normalized);
}

/** A key may itself hold dots, so the longest is tried first. */
function follow(value: unknown, steps: readonly string[]): Match | null {
  if (steps.length === 0) return { keys: [], value, isEmbedded: false };
  const parent = typeof value === 'string' ? structureIn(value) : value;
  for (let taken = steps.length; taken > 0; taken--) {
    const key = keyIn(parent, steps.slice(0, taken).join('.'));
    const rest = key === undefined ? null : follow((parent as Fields)[key], steps.slice(taken));
    if (key !== undefined && rest)
      return {
        keys: [key, ...rest.keys],
        value: rest.value,
        isEmbedded: rest.isEmbedded || parent !== value,
      };
  }
  return null;
}

export function matchPath(record: Fields, path: string): Match | null {
  return follow(record, path.replace(/\[(-?\d+)\]/g, '.$1').split('.'));
}

/** The path that gives a score or tag its name, if the mapping's key has one. */
export function namePathOf(target: string): string | undefined {
  return NAME_FROM_PATH.exec(scalarText(placeOf(target)?.part))?.[1];
}

/**
 * Divides a record into the fields that `input.fields` names, and the rest. A path that it lacks is skipped, and
 * without `embedded`, so is one that leads into a string.
 */
export function takeMapped(
  record: Fields,
  fields: Readonly<Record<string, string>>,
  embedded = true,
): { mapped: Entry[]; rest: Fields; isEmbedded: boolean } {
  const mapped: Entry[] = [];
  let [rest, isEmbedded] = [record, false];
  const take = (path: string): Match | null => {
    const match = matchPath(record, path);
    if (!match || (match.isEmbedded && !embedded)) return null;
    isEmbedded ||= match.isEmbedded;
    const [key] = match.keys;
    if (match.keys.length === 1 || match.isEmbedded || !placeOf(key)) rest = { ...rest, [key]: undefined };
    return match;
  };
  for (const [target, path] of Object.entries(fields)) {
    const match = take(path);
    if (!match) continue;
    const place = { ...(placeOf(target) as Place), rank: -1 };
    const namePath = namePathOf(target);
    if (namePath) place.part = scalarText(take(namePath)?.value);
    if (place.part !== '') mapped.push({ key: path, place, value: match.value });
  }
  return { mapped, rest, isEmbedded };
}
