import { hash } from 'node:crypto';
import type { Comparison, Feedback, Output } from '../../schemas/records.ts';
import type { Candidate, CleanedRow, FeedbackRow, Marks, RawRow } from '../../schemas/rows.ts';
import type { ValidRecord } from './conform.ts';
import { Refusal } from './refusal.ts';

const NONE: ReadonlyMap<string, never> = new Map<string, never>();

/** 132 bits, so that no two contents share one. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** One spelling per content: names in order, and each text behind its length, which needs no escaping. */
function spell(value: unknown): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (typeof value !== 'object' || value === null) return `${value};`;
  if (Array.isArray(value)) return `[${value.reduce((text: string, item) => text + spell(item), '')}]`;
  // A schema's output has its keys in the schema's order.
  const entries =
    value instanceof Map ? [...value].sort(([x], [y]) => (x < y ? -1 : 1)) : Object.entries(value);
  return `{${entries.reduce((text: string, [name, item]) => text + spell(name) + spell(item), '')}}`;
}

function marksOf(given: Partial<Marks> | undefined): Marks {
  return { scores: given?.scores ?? NONE, ratings: given?.ratings ?? NONE };
}

function candidateOf({ text, system, scores, ratings }: Comparison['a']): Candidate {
  return { text, system: system ?? null, scores: scores ?? NONE, ratings: ratings ?? NONE };
}

function listOf(value: string | string[] | undefined): string[] {
  return typeof value === 'string' ? [value] : (value ?? []);
}

function headOf(
  record: ValidRecord,
  raw: RawRow,
  stamp: number,
): Omit<FeedbackRow, 'about' | 'a' | 'b' | 'sideless'> {
  const said = record as Partial<Feedback>;
  return {
    id: record.id ?? raw.positionId,
    hash: digest(spell(record)),
    time: record.time ?? stamp,
    stamped: record.time === undefined,
    origin: raw.origin,
    line: raw.line,
    sequence: raw.sequence,
    rater: record.rater ?? null,
    choice: said.choice ?? null,
    thumb: said.thumb ?? null,
    verdicts: said.verdicts ?? NONE,
    targeted: record.sampled === 'targeted',
  };
}

export function cleanedRow(
  record: Comparison | Output,
  raw: RawRow,
  stamp: number,
  language: string,
): CleanedRow {
  const head = headOf(record, raw, stamp);
  const source = listOf(record.source);
  const { keywords = [], entities = [], words = Number.NaN } = record.controls ?? {};
  return Object.assign(head, {
    request: record.request ?? (source.length > 0 ? digest(spell(source)) : head.id),
    tags: record.tags ?? NONE,
    prompt: {
      source,
      references: record.references ?? [],
      title: record.title || null,
      query: record.query || null,
      language: record.language ?? language,
      controls: record.controls ? { keywords, entities, words } : null,
    },
    a: candidateOf('text' in record ? record : record.a),
    b: 'text' in record ? null : candidateOf(record.b),
  });
}

export function feedbackRow(record: Feedback, raw: RawRow, stamp: number): FeedbackRow {
  const about = listOf(record.about);
  const [lone, a, b] = [record, record.a, record.b].map(marksOf);
  const [hasLone, hasA, hasB] = [lone, a, b].map(({ scores, ratings }) => scores.size + ratings.size > 0);
  const ofOne = hasLone || record.thumb !== undefined;
  const ofTwo = hasA || hasB || record.choice !== undefined || record.verdicts !== undefined;
  if (!ofOne && !ofTwo) {
    throw new Refusal('empty-feedback', 'The feedback has no choice, thumb, scores, ratings or verdicts.');
  }
  if (about[0] === about[1]) throw new Refusal('feedback-mismatch', '`about` names the same output twice.');
  if (ofOne && (ofTwo || about.length === 2)) {
    const reason =
      'A thumb, `scores` and `ratings` are about one output, and this feedback is about two sides.';
    throw new Refusal('feedback-mismatch', reason);
  }
  return Object.assign(headOf(record, raw, stamp), { about, a: ofOne ? lone : a, b, sideless: hasLone });
}
