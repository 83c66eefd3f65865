import type { z } from 'zod';
import type { Config } from '../../schemas/config/index.ts';
import {
  type Comparison,
  type Feedback,
  type Output,
  type RecordKind,
  recordSchemas,
} from '../../schemas/records.ts';
import { type Draft, draftOf, type OnUnused } from './draft.ts';
import { type Fields, parseFields } from './json.ts';
import { Refusal, safeName } from './refusal.ts';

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
  const hint = path[0] === 'choice' ? ' (input.choices takes other spellings)' : '';
  return `${path.map((step) => safeName(String(step))).join('.')}: ${problem}${hint}`;
}

function isEmptyValue(value: unknown): boolean {
  return value === '' || (value?.constructor === Object && Object.values(value).every(isEmptyValue));
}

function parseDraft(json: string, config: Config, unused: OnUnused): { draft: Draft; record: Fields } {
  const record = parseFields(json, config);
  let input = config.input;
  if (record[MAPPED] === true) {
    record[MAPPED] = undefined;
    input = { ...input, fields: {}, choices: undefined, thumbs: undefined };
  }
  if (record.sampled !== undefined) for (const note of SAMPLE_ONLY_FIELDS) record[note] = undefined;
  return { draft: draftOf(record, input, unused), record };
}

function validate(draft: Draft, kind: RecordKind, unused: OnUnused): ValidRecord {
  const schema = recordSchemas[kind];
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

/** One record's JSON, in any supported shape and spelling, as a valid record. Throws a Refusal. */
export function conform(json: string, config: Config, unused: OnUnused): ValidRecord {
  const { draft, record } = parseDraft(json, config, unused);
  return validate(draft, kindOf(draft, record), unused);
}

/** Like `conform`, for `summarize`: a record with no summary counts as an output with an empty text. */
export function conformSource(
  json: string,
  config: Config,
  unused: OnUnused,
): { record: ValidRecord; hasText: boolean } {
  const { draft, record } = parseDraft(json, config, unused);
  const hasText = (draft.text ?? draft.a ?? draft.b) !== undefined;
  if (!hasText && draft.about === undefined) draft.text = '';
  return { record: validate(draft, kindOf(draft, record), unused), hasText };
}
