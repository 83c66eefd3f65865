import type {
  Candidate,
  Choice,
  CleanedRow,
  Controls,
  EntryRow,
  FeedbackRow,
  Marks,
  MeasuredRow,
  MetricId,
  Prompt,
  RawRow,
  Reason,
  RejectedRow,
  Side,
  Thumb,
} from '../rows.ts';
import { flag, list, map, metricColumns, nullable, number, struct, text, word } from './columns.ts';
import { type Layout, layout } from './layout.ts';

const position = { origin: text, line: number, sequence: number };
const identity = { id: text, hash: text, time: number, stamped: flag, ...position };
const judgments = {
  rater: nullable(text),
  choice: nullable(word<Choice>()),
  thumb: nullable(word<Thumb>()),
  verdicts: map(word<Choice>()),
  targeted: flag,
};
const marks = { scores: map(number), ratings: map(number) };
const head = { ...identity, request: text, tags: map(text), ...judgments };
const candidate = struct<Candidate>({ text, system: nullable(text), ...marks });

export const rawLayout: Layout<RawRow> = layout<RawRow>({
  ...position,
  json: text,
  positionId: text,
  received: number,
  fault: nullable(struct({ code: text, reason: text })),
});

export const rejectedLayout: Layout<RejectedRow> = layout<RejectedRow>({
  ...position,
  code: text,
  reason: text,
});

export const feedbackLayout: Layout<FeedbackRow> = layout<FeedbackRow>({
  ...identity,
  about: list(text),
  sideless: flag,
  ...judgments,
  a: struct<Marks>(marks),
  b: struct<Marks>(marks),
});

export const cleanedLayout: Layout<CleanedRow> = layout<CleanedRow>({
  ...head,
  prompt: struct<Prompt>({
    source: list(text),
    references: list(text),
    title: nullable(text),
    query: nullable(text),
    language: text,
    controls: nullable(struct<Controls>({ keywords: list(text), entities: list(text), words: number })),
  }),
  a: candidate,
  b: nullable(candidate),
});

/** The layout of `featurized`, `paired` and `scored`, whose columns depend on the metrics in use. */
export function measuredLayout(metrics: readonly MetricId[]): Layout<MeasuredRow> {
  const side = struct<Side>({
    system: nullable(text),
    ...marks,
    isReference: flag,
    values: metricColumns(metrics),
    quality: number,
  });
  return layout<MeasuredRow>({
    kind: word<MeasuredRow['kind']>(),
    ...head,
    outputs: list(text),
    rivalHash: text,
    a: side,
    b: nullable(side),
    probabilityA: number,
    reasons: list(struct<Reason>({ metric: text, shap: number })),
    model: nullable(text),
  });
}

export const entryLayout: Layout<EntryRow> = layout<EntryRow>({ key: text, value: nullable(text) });
