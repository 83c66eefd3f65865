import { messagesIn, promptOf, splitAtAnswer } from './chat.ts';
import { fromDataSet } from './data-sets.ts';
import { type FieldName, NAMED_FIELDS, placeOf, SIDE_FIELDS } from './field-names.ts';
import { type Fields, isFields } from './json.ts';
import { type Entry, takeMapped } from './mapping.ts';
import { Refusal } from './refusal.ts';
import { readTime } from './times.ts';
import {
  type InputSettings,
  readChoice,
  readLanguage,
  readName,
  readNumber,
  readText,
  readTexts,
  readThumb,
} from './values.ts';

/** A record with canonical names and values, not yet checked against its schema. */
export type Draft = Partial<Record<Exclude<FieldName, 'a' | 'b'>, unknown>> & { a?: Draft; b?: Draft };

/** Called for each key that is ignored, with the reason. */
export type OnUnused = (key: string, why: 'unknown' | 'repeated' | 'misplaced') => void;

const CONTROLS = ['keywords', 'entities', 'words'];

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === 'string' && value.trim() === '');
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
function entriesOf(record: Fields, input: InputSettings, unused: OnUnused): Entry[] {
  const outer = takeMapped(record, input.fields);
  collect(fromDataSet(record), null, outer, unused);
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

function readPart(field: FieldName, name: string, value: unknown, input: InputSettings): unknown {
  const label = `${field}.${name}`;
  if (field === 'verdicts') return readChoice(value, label, input);
  if (field === 'tags') return typeof value === 'boolean' ? String(value) : readName(value);
  if (field === 'controls' && name !== 'words') return readTexts(value, input);
  return readNumber(value, label, input.decimal);
}

/** Adds to `scores`, `tags` and the like: one name, or an object of them. */
function addNamed(target: Draft, { key, place, value }: Entry, input: InputSettings, unused: OnUnused): void {
  const field = place.field as 'scores' | 'ratings' | 'verdicts' | 'tags' | 'controls';
  let parts: [string, unknown][];
  if (place.part !== null) parts = [[String(place.part), value]];
  else if (isFields(value)) parts = Object.entries(value);
  // A bare `score: 0.8` becomes `scores: {score: 0.8}`, and likewise for `rating`.
  else if (place.rank > 1 && typeof value !== 'object') parts = [[field.slice(0, -1), value]];
  else throw new Refusal('bad-field', `${field}: expected an object of names and values.`);
  for (const [written, part] of parts) {
    if (isBlank(part)) continue;
    const name = readName(written) as string;
    target[field] ??= new Map();
    const named = target[field] as Map<string, unknown>;
    if (field === 'controls' && !CONTROLS.includes(name)) unused(`controls.${name}`, 'unknown');
    else if (named.has(name)) unused(key, 'repeated');
    else named.set(name, readPart(field, name, part, input));
  }
}

function readWhole(field: FieldName, value: unknown, input: InputSettings): unknown {
  switch (field) {
    case 'source': {
      const messages = messagesIn(value);
      return readTexts(messages ? promptOf(messages) : value, input);
    }
    case 'references':
      return readTexts(value, input);
    case 'text':
    case 'title':
    case 'query':
      return readText(value, input);
    case 'about':
      return (Array.isArray(value) ? value : [value]).map(readName);
    case 'time':
      return readTime(value, input.dates);
    case 'language':
      return readLanguage(value);
    case 'thumb':
      return readThumb(value, input);
    case 'sampled':
      return typeof value === 'string' ? value.trim().toLowerCase() : value;
    default:
      return readName(value);
  }
}

/** `reference_1`, `reference_2` and so on, as one list in their numbers' order. */
function joinNumbered(entries: Entry[]): Entry[] {
  const numbered = entries.filter(({ place, value }) => typeof place.part === 'number' && !isBlank(value));
  numbered.sort((x, y) => Number(x.place.part) - Number(y.place.part));
  const lists = new Map<FieldName, Entry>();
  for (const { key, place, value } of numbered) {
    const list = lists.get(place.field) ?? { key, place: { ...place, part: null }, value: [] };
    (list.value as unknown[]).push(value);
    lists.set(place.field, list);
  }
  return [...entries.filter(({ place }) => typeof place.part !== 'number'), ...lists.values()];
}

/** The winner may be given by its system's name. */
function readWinner(draft: Draft, input: InputSettings): unknown {
  const choice = readChoice(draft.choice, 'choice', input);
  if (choice === 'a' || choice === 'b' || draft.a?.system === draft.b?.system) return choice;
  if (choice === draft.a?.system) return 'a';
  return choice === draft.b?.system ? 'b' : choice;
}

/** A finish reason only annotates a text: it makes no side, and a value that is no word is left out. */
function addFinishReasons(draft: Draft, entries: readonly Entry[]): void {
  for (const { place, value } of entries) {
    if (place.field !== 'finish_reason') continue;
    const target = place.side ? draft[place.side] : draft;
    const [reason] = [value].flat();
    if (target && typeof reason === 'string' && !isBlank(reason)) target.finish_reason ??= reason.trim();
  }
}

export function draftOf(record: Fields, input: InputSettings, unused: OnUnused): Draft {
  const draft: Draft = {};
  let conversation = '';
  let hasSecondText = false;
  const entries = joinNumbered(entriesOf(record, input, unused));
  for (const entry of entries) {
    const { key, place } = entry;
    if (place.field === 'finish_reason') continue;
    const field = place.field as Exclude<FieldName, 'a' | 'b'>;
    let { value } = entry;
    if (field === 'text' ? value == null : isBlank(value)) continue;
    if (place.side) draft[place.side] ??= {};
    const target = place.side ? (draft[place.side] as Draft) : draft;
    const messages = field === 'text' ? messagesIn(isFields(value) ? [value] : value) : null;
    if (messages) {
      const { prompt, answer } = splitAtAnswer(messages);
      if (place.side !== 'b') conversation ||= prompt;
      value = answer ?? value;
    }
    if (NAMED_FIELDS.has(field)) addNamed(target, entry, input, unused);
    // An object under an alias such as `model` or `input` means something else, so it is ignored.
    else if (place.rank > 1 && isFields(value)) unused(key, 'unknown');
    else if (target[field] === undefined) target[field] = readWhole(field, value, input);
    else {
      hasSecondText ||= field === 'text' && !place.side && !isBlank(value);
      unused(key, 'repeated');
    }
  }
  addFinishReasons(draft, entries);
  if (conversation) draft.source ??= readTexts(conversation, input);
  if (hasSecondText && draft.source === undefined) {
    const reason =
      'Two fields may be the summary, and none is the source. Say which is which in input.fields.';
    throw new Refusal('ambiguous', reason);
  }
  if (draft.choice !== undefined) draft.choice = readWinner(draft, input);
  if (draft.controls) draft.controls = Object.fromEntries(draft.controls as Map<string, unknown>);
  return draft;
}
