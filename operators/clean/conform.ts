import type { z } from 'zod';
import type { Config } from '../../schemas/config/index.ts';
import {
  type Comparison,
  type Feedback,
  type Output,
  type RecordKind,
  recordSchemas,
} from '../../schemas/records.ts';
import { corrected } from './corrections.ts';
import { type Draft, draftOf } from './draft.ts';
import { type Entry, entriesOf, IGNORE, type OnUnused } from './entries.ts';
import { contentHash } from './hash.ts';
import { type Fields, parseFields, scalarText } from './json.ts';
import { takeMapped } from './mapping.ts';
import { NOTES, type Notes, notesIn } from './notes.ts';
import { orRefusal, Refusal, safeName } from './refusal.ts';
import { fromTool } from './tool-exports.ts';
import type { InputSettings } from './values.ts';

export type ValidRecord = Comparison | Output | Feedback;

/** Set on a record that is already in canonical form, so that `input.fields` is not applied to it again. */
export const MAPPED = 'mapped';

/** `sample` adds these for the person who labels. They come back with the vote, and are ignored. */
const SAMPLE_ONLY_FIELDS = ['show', 'why', 'needs'];

function kindOf(draft: Draft, record: Fields): RecordKind {
  const { about, text, a, b } = draft;
  // A table that mixes kinds has an empty cell for each text that a row lacks.
  const sides = Boolean(a?.text || b?.text);
  if (about !== undefined) {
    if (!text && !sides) return 'feedback';
    throw new Refusal('not-a-record', 'The record has both `about` and a summary. Send feedback on its own.');
  }
  if (text && sides) {
    throw new Refusal(
      'ambiguous',
      'The record has `text` as well as sides. Say what `text` is in input.fields.',
    );
  }
  if (sides || (text === undefined && (a || b)) || (text === '' && a && b && draft.choice))
    return 'comparison';
  if (text !== undefined) return 'output';
  const keys = Object.keys(record).slice(0, 12).map(safeName).join(', ');
  const has = keys ? ` It has: ${keys}. Map other names with input.fields.` : '';
  throw new Refusal(
    'not-a-record',
    `The record has no \`text\`, no \`a\` and \`b\`, and no \`about\`.${has}`,
  );
}

function describe(issue: z.core.$ZodIssue, outer: PropertyKey[] = []): string {
  const path = [...outer, ...issue.path];
  // A draft holds a list wherever the schema takes a list or one item, and the list is the first option.
  if (issue.code === 'invalid_union') return describe(issue.errors[0][0], path);
  const problem = issue.message.replace(/^Invalid \w+: /, '').replace(/.*received undefined$/, 'missing');
  const hint =
    path[0] === 'choice' || path[0] === 'thumb' ? ` (input.${path[0]}s takes other spellings)` : '';
  return `${path.map((step) => safeName(String(step))).join('.')}: ${problem}${hint}`;
}

function isEmptyValue(value: unknown): boolean {
  return value === '' || (value?.constructor === Object && Object.values(value).every(isEmptyValue));
}

/** A record as it is understood. */
export interface Reading {
  record: ValidRecord;
  hash: string;
  /** How many of its values could not be read, and are left out. */
  unreadable: number;
}

interface Given {
  fields: Fields;
  input: InputSettings;
  notes: Notes;
}

function given(fields: Fields, { input }: Config): Given {
  const notes = notesIn(fields[NOTES]);
  const isMapped = fields[MAPPED] === true;
  const ours = [
    NOTES,
    ...(isMapped ? [MAPPED] : []),
    ...(fields.sampled === undefined ? [] : SAMPLE_ONLY_FIELDS),
  ];
  let own = fields;
  for (const key of ours) if (key in own) own = { ...own, [key]: undefined };
  return {
    fields: own,
    notes,
    input: isMapped ? { ...input, fields: {}, choices: undefined, thumbs: undefined } : input,
  };
}

function understand(
  { fields, input, notes }: Given,
  unused: OnUnused,
): { entries: Entry[]; isLiteral: boolean; isCorrected: boolean } {
  const whole = notes.columns ? { ...notes.columns, ...fields } : fields;
  const { mapped, rest, isEmbedded } = takeMapped(whole, input.fields);
  const isMappedByUser = mapped.some(({ place }) => ['text', 'a', 'b', 'about'].includes(place.field));
  const shaped = isMappedByUser && !('annotation_id' in rest) ? rest : fromTool(rest, input);
  const named = entriesOf(mapped, shaped, (key, why) => key === 'turn' || unused(key, why));
  const entries = corrected(named, Number(scalarText(shaped.turn)), notes.item);
  const isCorrected = entries !== named;
  return {
    entries,
    isCorrected,
    isLiteral: whole === fields && !isEmbedded && shaped === rest && !isCorrected,
  };
}

/** A record's values by field, unchecked: enough for a reader to see what kind of row it has. */
export function entriesIn(fields: Fields, config: Config): Entry[] {
  const entries = orRefusal(() => understand(given(fields, config), IGNORE).entries);
  return entries instanceof Refusal ? [] : entries;
}

function validate(draft: Draft, fields: Fields, unused: OnUnused): ValidRecord {
  const schema = recordSchemas[kindOf(draft, fields)];
  const result = schema.safeParse(draft);
  if (!result.success) {
    const problems = result.error.issues.slice(0, 3).map((issue) => describe(issue));
    throw new Refusal('bad-field', `${problems.join('; ')}.`);
  }
  for (const [field, value] of Object.entries(draft)) {
    if (!(field in schema.shape) && !isEmptyValue(value)) unused(field, 'misplaced');
  }
  return result.data;
}

/**
 * The record by its fields' names alone, or null if it is none. The hash is of this, so that a better understanding
 * of a record never turns a stored one into an `id-conflict`.
 */
function literalRecord({ fields, input }: Given): ValidRecord | null {
  const { mapped, rest } = takeMapped(fields, input.fields, false);
  const record = orRefusal(() =>
    validate(draftOf(entriesOf(mapped, rest, IGNORE), input, IGNORE), fields, IGNORE),
  );
  return record instanceof Refusal ? null : record;
}

/**
 * One record's JSON, in any supported shape and spelling, as a valid record. Throws a Refusal. With `id`, a record
 * that has none is read as if it had that one.
 */
export function conform(json: string, config: Config, unused: OnUnused, id?: string): Reading {
  const record = given(parseFields(json, config), config);
  let unreadable = record.notes.unreadable ?? 0;
  const counting: OnUnused = (key, why) => {
    if (why === 'unreadable') unreadable++;
    unused(key, why);
  };
  const { entries, isLiteral, isCorrected } = understand(record, unused);
  const literal = isLiteral ? null : literalRecord(record);
  let valid = orRefusal(() => validate(draftOf(entries, record.input, counting), record.fields, unused));
  // A correction must not cost a record that is valid without it.
  if (valid instanceof Refusal && isCorrected && literal) valid = literal;
  if (valid instanceof Refusal) throw valid;
  // The keys are in the schema's order.
  const withId = (one: ValidRecord): ValidRecord =>
    id === undefined ? one : { ...('about' in one && { about: one.about }), id, ...one };
  return {
    record: withId(valid),
    hash: record.notes.hash ?? contentHash(withId(literal ?? valid)),
    unreadable,
  };
}

/** Like `conform`, for `summarize`: a record with no summary counts as an output with an empty text. */
export function conformSource(
  json: string,
  config: Config,
  unused: OnUnused,
): Reading & { hasText: boolean } {
  const record = given(parseFields(json, config), config);
  const draft = draftOf(understand(record, unused).entries, record.input, unused);
  const hasText = (draft.text ?? draft.a ?? draft.b) !== undefined;
  if (!hasText && draft.about === undefined) draft.text = '';
  return { record: validate(draft, record.fields, unused), hash: '', unreadable: 0, hasText };
}

/** A valid record as JSON that any pipeline reads the same, whatever its `input` settings. */
export function canonicalJson({ record, hash, unreadable }: Reading): string {
  const time = record.time === undefined ? undefined : new Date(record.time);
  const notes = hash === contentHash(record) && unreadable === 0 ? undefined : { hash, unreadable };
  return JSON.stringify({ ...record, time, [MAPPED]: true, [NOTES]: notes }, (_, value) =>
    value instanceof Map ? Object.fromEntries(value) : value,
  );
}
