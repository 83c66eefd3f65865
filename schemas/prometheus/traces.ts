import { labelled, type Series } from './series.ts';

/** Why telemetry gave no record, or a poorer one than it might have, and what to do about it. */
export const NOTICES = {
  'no-content':
    'A model call came without its output: content capture is off, or its log events are not exported. See docs/traces.md.',
  'no-input':
    'A model call came without a readable prompt, so it has no source. Check attribute length limits.',
  'late-parent':
    'A span came after the model call below it was stored, so its attributes were not applied. Raise traces.wait.',
  'no-instruction': 'traces.instruction matched nothing in a prompt, so all of the prompt is the source.',
  failed: 'A model call or an evaluation failed, so it was left out.',
  'tool-call': 'An answer that calls a tool is no summary, so it was left out.',
  'not-chosen': 'A model call matched nothing in traces.summaries, so it was left out.',
  'same-call': 'A span describes the same model call as another, so it gave no second record.',
  'not-a-call':
    'A span or log record describes no model call in a known convention. If calls are missing, see docs/traces.md.',
} as const;

export type Notice = keyof typeof NOTICES;
export type NoticeCounts = Partial<Record<Notice, number>>;

export const TRACE_NOTICES: Series<NoticeCounts> = {
  name: 'plumbline_trace_notices_total',
  type: 'counter',
  labels: ['cause'],
  help: 'Spans, log records and model calls that this process left out or read only in part, by cause.',
  samples: (counts) => labelled('cause', counts),
};
