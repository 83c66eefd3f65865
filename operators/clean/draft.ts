import { LARGEST_AMOUNT, LONGEST_NAME } from '../../schemas/records.ts';
import { messagesIn, promptOf, splitAtAnswer } from './chat.ts';
import { type Entry, isBlank, type OnUnused } from './entries.ts';
import { type FieldName, NAMED_FIELDS } from './field-names.ts';
import { type Fields, isFields, structureIn } from './json.ts';
import { answerIn, scoreIn, verdictIn } from './judge-values.ts';
import { orRefusal, Refusal } from './refusal.ts';
import { readTime } from './times.ts';
import {
  type InputSettings,
  NEITHER,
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

const CHOICES: unknown[] = ['a', 'b', 'tie'];
const CONTROLS = ['keywords', 'entities', 'words'];

/** A judge's value that cannot be read is kept as it is, or as a Refusal, for `dropUnreadable`. */
function readPart(field: FieldName, name: string, value: unknown, input: InputSettings): unknown {
  const label = `${field}.${name}`;
  if (field === 'verdicts') return orRefusal(() => readChoice(value, label, input));
  if (field === 'tags') return typeof value === 'boolean' ? String(value) : readName(value);
  if (field === 'controls' && name !== 'words') return readTexts(value, input);
  const number = orRefusal(() => readNumber(value, label, input.decimal));
  if (number instanceof Refusal && field !== 'scores') throw number;
  const score = typeof number === 'number' ? number : scoreIn(number);
  return Number.isNaN(score) ? number : score;
}

/** An item of a list of scores or tags: `{name, value}`, or a tag such as `urgent` or `site:news`. */
function namedItem(item: unknown, field: FieldName): [string, unknown] | null {
  if (field === 'tags' && typeof item !== 'object') {
    const [, name, value] = /^([^:=]+)[:=](.+)$/s.exec(String(item)) ?? [];
    return name ? [name, value] : [String(item), true];
  }
  const name = isFields(item) ? (item.name ?? item.key ?? item.metric) : null;
  return typeof name === 'string' ? [name, field === 'tags' ? (item as Fields).value : answerIn(item)] : null;
}

function partsOf({ place: { field, part, rank }, value: given }: Entry): [string, unknown][] {
  if (part !== null) return [[String(part), given]];
  const value = typeof given === 'string' && rank <= 1 ? structureIn(given) : given;
  if (isFields(value)) return Object.entries(value);
  const isBare = !Array.isArray(value);
  const items = isBare ? [] : value.filter((item) => !isBlank(item)).map((item) => namedItem(item, field));
  if (!isBare && items.every((item) => item !== null)) return items;
  if (field === 'tags' && rank <= 1 && typeof value === 'string')
    return value
      .split(',')
      .flatMap((item) => (isBlank(item) ? [] : [namedItem(item, field) as [string, unknown]]));
  // A bare `score: 0.8` becomes `scores: {score: 0.8}`, and likewise for `rating`.
  if ((rank > 1 && isBare) || field === 'scores' || field === 'verdicts')
    return [[field.slice(0, -1), value]];
  throw new Refusal('bad-field', `${field}: expected an object of names and values.`);
}

/** Adds to `scores`, `tags` and the like: one name, or an object or list of them. */
function addNamed(target: Draft, entry: Entry, input: InputSettings, unused: OnUnused): void {
  const field = entry.place.field as 'scores' | 'ratings' | 'verdicts' | 'tags' | 'controls';
  for (const [written, part] of partsOf(entry)) {
    if (isAbsent(field, part)) continue;
    const name = readName(written) as string;
    target[field] ??= new Map();
    const named = target[field] as Map<string, unknown>;
    if (field === 'controls' && !CONTROLS.includes(name)) unused(`controls.${name}`, 'unknown');
    else if (named.has(name)) unused(entry.key, 'repeated');
    else named.set(name, readPart(field, name, part, input));
  }
}

/** An empty summary is a summary, and a judge's NaN is a failure to count. */
function isAbsent(field: FieldName, value: unknown): boolean {
  if (field === 'text') return typeof value !== 'string' && isBlank(value);
  return isBlank(value) && !(field === 'scores' && Number.isNaN(value));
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
function sideNamed(choice: unknown, { a, b }: Draft): unknown {
  if (choice === 'a' || choice === 'b' || a?.system === b?.system) return choice;
  if (choice === a?.system) return 'a';
  return choice === b?.system ? 'b' : choice;
}

/** Leaves out the judges' values that cannot be read, so that they cost the record nothing else. */
function dropUnreadable(draft: Draft, input: InputSettings, unused: OnUnused): void {
  const parts = [draft, draft.a ?? {}, draft.b ?? {}];
  const isVoted = parts.some(({ choice, thumb, ratings }) => (choice ?? thumb ?? ratings) !== undefined);
  const keep = (target: Draft, field: 'scores' | 'verdicts', read: (value: unknown) => unknown): void => {
    const named = target[field] as Map<string, unknown> | undefined;
    for (const [name, given] of named ?? []) {
      // A setting would mend this value, so the record waits for it unless a vote is at stake.
      if (given instanceof Refusal && !isVoted) throw given;
      const value = name !== '' && Buffer.byteLength(name) <= LONGEST_NAME ? read(given) : undefined;
      if (value !== undefined) named?.set(name, value);
      else if (named?.delete(name)) unused(`${field}.${name}`, 'unreadable');
    }
    if (named?.size === 0) delete target[field];
  };
  for (const part of parts)
    keep(part, 'scores', (value) =>
      typeof value === 'number' && Math.abs(value) <= LARGEST_AMOUNT ? value : undefined,
    );
  keep(draft, 'verdicts', (value) =>
    [sideNamed(value, draft), verdictIn(value)].find((side) => CHOICES.includes(side)),
  );
  // With `input.thumbs`, any other label means neither.
  if (input.thumbs && draft.thumb !== undefined && draft.thumb !== 'up' && draft.thumb !== 'down') {
    if (draft.thumb !== NEITHER) unused('thumb', 'unreadable');
    delete draft.thumb;
  }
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

export function draftOf(given: Entry[], input: InputSettings, unused: OnUnused): Draft {
  const draft: Draft = {};
  let conversation = '';
  let hasSecondText = false;
  const entries = joinNumbered(given);
  for (const entry of entries) {
    const { key, place } = entry;
    if (place.field === 'finish_reason') continue;
    const field = place.field as Exclude<FieldName, 'a' | 'b'>;
    let { value } = entry;
    if (isAbsent(field, value)) continue;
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
  if (draft.choice !== undefined) draft.choice = sideNamed(readChoice(draft.choice, 'choice', input), draft);
  dropUnreadable(draft, input, unused);
  if (draft.controls) draft.controls = Object.fromEntries(draft.controls as Map<string, unknown>);
  return draft;
}
