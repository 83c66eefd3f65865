import { hash } from 'node:crypto';
import type { Comparison, Feedback, Output } from '../../schemas/records.ts';
import type { Candidate, CleanedRow, FeedbackRow, Marks, Position, RawRow } from '../../schemas/rows.ts';
import type { ValidRecord } from './conform.ts';
import { Refusal } from './refusal.ts';

type Source = Pick<RawRow, keyof Position | 'positionId' | 'traced'>;

const NONE: ReadonlyMap<string, never> = new Map<string, never>();

/** 132 bits of SHA-256, which is enough to rule out collisions. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** What is hashed, so it must never change. Map keys are sorted, and strings are prefixed by their length. */
function canonical(value: unknown): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (typeof value !== 'object' || value === null) return `${value};`;
  if (Array.isArray(value)) return `[${value.reduce((text: string, item) => text + canonical(item), '')}]`;
  // A schema's output has its keys in the schema's order. 0.1.0 ignored `finish_reason`, and so hashed none.
  const entries =
    value instanceof Map
      ? [...value].sort(([x], [y]) => (x < y ? -1 : 1))
      : Object.entries(value).filter(([name]) => name !== 'finish_reason');
  return `{${entries.reduce((text: string, [name, item]) => text + canonical(name) + canonical(item), '')}}`;
}

export function contentHash(record: ValidRecord): string {
  return digest(canonical(record));
}

function marksOf(given: Partial<Marks> | undefined): Marks {
  return { scores: given?.scores ?? NONE, ratings: given?.ratings ?? NONE };
}

function candidateOf({ text, system, finish_reason, scores, ratings }: Comparison['a']): Candidate {
  return {
    text,
    system: system ?? null,
    finishReason: finish_reason ?? null,
    scores: scores ?? NONE,
    ratings: ratings ?? NONE,
  };
}

function listOf(value: string | string[] | undefined): string[] {
  return typeof value === 'string' ? [value] : (value ?? []);
}

function commonFields(
  record: ValidRecord,
  raw: Source,
  stamp: number,
): Omit<FeedbackRow, 'about' | 'a' | 'b' | 'sideless'> {
  const feedback = record as Partial<Feedback>;
  return {
    id: record.id ?? raw.positionId,
    hash: raw.traced?.hash ?? contentHash(record),
    traced: raw.traced,
    time: record.time ?? stamp,
    stamped: record.time === undefined,
    dropped: [],
    origin: raw.origin,
    line: raw.line,
    sequence: raw.sequence,
    rater: record.rater ?? null,
    choice: feedback.choice ?? null,
    thumb: feedback.thumb ?? null,
    verdicts: feedback.verdicts ?? NONE,
    targeted: record.sampled === 'targeted',
  };
}

export function cleanedRow(
  record: Comparison | Output,
  raw: Source,
  stamp: number,
  language: string,
): CleanedRow {
  const head = commonFields(record, raw, stamp);
  const source = listOf(record.source);
  const { keywords = [], entities = [], words = Number.NaN } = record.controls ?? {};
  return Object.assign(head, {
    request: record.request ?? (source.length > 0 ? digest(canonical(source)) : head.id),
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

export function feedbackRow(record: Feedback, raw: Source, stamp: number): FeedbackRow {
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
  return Object.assign(commonFields(record, raw, stamp), {
    about,
    a: ofOne ? lone : a,
    b,
    sideless: hasLone,
  });
}
