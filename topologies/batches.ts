import type { RecordBatch } from 'apache-arrow';
import type { Batches, Topic } from '../operators/operator.ts';
import {
  cleanedLayout,
  entryLayout,
  feedbackLayout,
  type Layout,
  measuredLayout,
  rawLayout,
  rejectedLayout,
} from '../schemas/arrow/layouts.ts';
import type { MetricId } from '../schemas/rows.ts';

export type Layouts = Record<Topic, Layout<object>>;

export function layoutsOf(metrics: readonly MetricId[]): Layouts {
  const measured = measuredLayout(metrics);
  return {
    records: rawLayout,
    cleaned: cleanedLayout,
    featurized: measured,
    paired: measured,
    scored: measured,
    feedback: feedbackLayout,
    rejected: rejectedLayout,
    models: entryLayout,
    state: entryLayout,
    alerts: entryLayout,
  };
}

export function batchesIn(batches: Batches): [Topic, RecordBatch][] {
  return Object.entries(batches).filter(([, batch]) => batch !== undefined) as [Topic, RecordBatch][];
}

/** Joins small batches, topic by topic and in order, so that they share the fixed cost of a call. */
export function concatenate(parts: readonly Batches[], layouts: Layouts): Batches {
  const joined: Batches = {};
  for (const topic of new Set(parts.flatMap(batchesIn).map(([name]) => name))) {
    const batches = parts.flatMap((part) => part[topic] ?? []);
    const { batch, rows } = layouts[topic];
    joined[topic] = batches.length === 1 ? batches[0] : batch(batches.flatMap((one) => rows(one)));
  }
  return joined;
}
