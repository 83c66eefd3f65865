import type { RecordBatch } from 'apache-arrow';
import type { Layout } from './arrow/layout.ts';
import {
  cleanedLayout,
  entryLayout,
  feedbackLayout,
  measuredLayout,
  rawLayout,
  rejectedLayout,
} from './arrow/layouts.ts';
import type { MetricId } from './rows.ts';

export type Topic =
  | 'records'
  | 'cleaned'
  | 'featurized'
  | 'paired'
  | 'scored'
  | 'scored-json'
  | 'feedback'
  | 'rejected'
  | 'models'
  | 'state'
  | 'alerts';

/** At most one batch per topic. A topic with no rows is absent. */
export type Batches = Partial<Record<Topic, RecordBatch>>;

export interface TopicSpec {
  layout: Layout<object>;
  /** On Kafka, a message is a user's JSON `record`, an `arrow` batch, a row as `json`, or one keyed `entry`. */
  message: 'record' | 'arrow' | 'json' | 'entry';
  /** Rows go to the `single` partition, or to that of their `request`, their message's `key` or their `input`. */
  partitioning: 'single' | 'request' | 'key' | 'input';
  /** Only the latest entry of each key is kept, and for good. */
  compacted?: true;
  /** One row may need up to `kafka.messageBytes`. */
  large?: true;
}

export type Topics = Record<Topic, TopicSpec>;

export const CHANGELOG: TopicSpec = {
  layout: entryLayout,
  message: 'entry',
  partitioning: 'single',
  compacted: true,
};

export function topicsFor(metrics: readonly MetricId[]): Topics {
  const measured: TopicSpec = { layout: measuredLayout(metrics), message: 'arrow', partitioning: 'input' };
  return {
    records: { layout: rawLayout, message: 'record', partitioning: 'key' },
    cleaned: { layout: cleanedLayout, message: 'arrow', partitioning: 'request', large: true },
    featurized: measured,
    paired: measured,
    scored: measured,
    'scored-json': { layout: entryLayout, message: 'entry', partitioning: 'key' },
    feedback: { layout: feedbackLayout, message: 'arrow', partitioning: 'single' },
    rejected: { layout: rejectedLayout, message: 'json', partitioning: 'single' },
    models: { ...CHANGELOG, large: true },
    state: CHANGELOG,
    alerts: { layout: entryLayout, message: 'entry', partitioning: 'single' },
  };
}

export function batchesIn(batches: Batches): [Topic, RecordBatch][] {
  return Object.entries(batches).filter(([name, batch]) => name !== 'events' && batch) as [
    Topic,
    RecordBatch,
  ][];
}

/** Joins batches in order, topic by topic, and leaves out the topics that are not `wanted`. */
export function concatenate(parts: readonly Batches[], wanted: readonly Topic[], topics: Topics): Batches {
  const joined: Batches = {};
  for (const topic of wanted) {
    const batches = parts.flatMap((part) => part[topic] ?? []);
    if (batches.length > 0) joined[topic] = topics[topic].layout.concat(batches);
  }
  return joined;
}
