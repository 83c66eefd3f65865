import type { Summary } from '../summary/index.ts';
import { each, type Sample, type Series } from './series.ts';

/** Upper bounds, in seconds, of the buckets for a batch's time in an operator. */
export const LATENCY_BUCKETS: readonly number[] = [0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

/** What one process has seen of one operator since it started. */
export interface Reading {
  rows: number;
  rejected: number;
  batches: number;
  seconds: number;
  /** Batches that took no longer than each of LATENCY_BUCKETS. */
  buckets: readonly number[];
  lag: number;
}

const JOINS = { votes: 'votes', opinions: 'opinions', late_scores: 'lateScores' } as const;

function seconds(time: number | null): number | null {
  return time ? time / 1000 : null;
}

/** From the retrainer's store, so exact across restarts. */
export const LEDGER: Series<Summary>[] = [
  {
    name: 'plumbline_records_total',
    type: 'counter',
    labels: ['outcome'],
    help: 'Records and feedback read, each counted once: accepted, duplicate or rejected.',
    samples: ({ records: { accepted, duplicate, rejected } }) =>
      each('outcome', { accepted, duplicate, rejected }, (count) => count),
  },
  {
    name: 'plumbline_rejections_total',
    type: 'counter',
    labels: ['code'],
    help: 'Rejected records, by cause.',
    samples: ({ rejections }) => each('code', rejections, (count) => count),
  },
  ...Object.entries(JOINS).map(
    ([name, key]): Series<Summary> => ({
      name: `plumbline_${name}`,
      type: 'gauge',
      labels: ['state'],
      help: `The ${key === 'opinions' ? 'thumbs and lone ratings' : name.replace('_', ' ')} that have joined their record, are waiting for it, or have expired.`,
      samples: (summary) => each('state', summary[key], (count) => count),
    }),
  ),
  {
    name: 'plumbline_store_gap_messages',
    type: 'gauge',
    labels: [],
    help: 'Messages that had left their topic before the retrainer could read them.',
    samples: ({ gaps }) => [[{}, gaps.reduce((sum, { from, to }) => sum + to - from, 0)]],
  },
  {
    name: 'plumbline_model_info',
    type: 'gauge',
    labels: ['version', 'starter', 'pinned', 'profile'],
    help: 'The model that is scoring.',
    samples: ({ model, profile }) => [
      [{ version: model.id, starter: String(model.starter), pinned: String(model.pinned), profile }, 1],
    ],
  },
  {
    name: 'plumbline_model_fitted_timestamp_seconds',
    type: 'gauge',
    labels: [],
    help: 'When that model was fitted; subtract it from time() for its age. Absent for the starter.',
    samples: ({ model }) => [[{}, model.starter ? null : seconds(model.time)]],
  },
  {
    name: 'plumbline_refits_total',
    type: 'counter',
    labels: ['outcome'],
    help: 'Refits that were done or that failed.',
    samples: ({ refits: { done, failed } }) => each('outcome', { done, failed }, (count) => count),
  },
  {
    name: 'plumbline_refit_failing',
    type: 'gauge',
    labels: [],
    help: '1 if the latest refit failed.',
    samples: ({ refits }) => [[{}, refits.error !== null]],
  },
  {
    name: 'plumbline_refit_timestamp_seconds',
    type: 'gauge',
    labels: [],
    help: 'When the last good refit ended.',
    samples: ({ refits }) => [[{}, seconds(refits.time)]],
  },
  {
    name: 'plumbline_refit_duration_seconds',
    type: 'gauge',
    labels: [],
    help: 'How long it took.',
    samples: ({ refits }) => [[{}, refits.seconds]],
  },
];

/** From each process, about the operators that it runs. */
export const OPERATORS: Series<Record<string, Reading>>[] = [
  {
    name: 'plumbline_operator_rows_total',
    type: 'counter',
    labels: ['operator'],
    help: 'Rows that an operator has taken in, redeliveries included.',
    samples: (readings) => each('operator', readings, ({ rows }) => rows),
  },
  {
    name: 'plumbline_operator_rejections_total',
    type: 'counter',
    labels: ['operator'],
    help: 'Rows that an operator has rejected.',
    samples: (readings) => each('operator', readings, ({ rejected }) => rejected),
  },
  {
    name: 'plumbline_operator_lag',
    type: 'gauge',
    labels: ['operator'],
    help: 'Input that an operator has yet to process: records when embedded, messages on Kafka.',
    samples: (readings) => each('operator', readings, ({ lag }) => lag),
  },
  {
    name: 'plumbline_operator_batch_duration_seconds',
    type: 'histogram',
    labels: ['operator'],
    help: "A batch's time in an operator.",
    samples: (readings) =>
      Object.entries(readings).flatMap(([operator, reading]): Sample[] => [
        ...LATENCY_BUCKETS.map(
          (bound, i): Sample => [{ operator, le: String(bound) }, reading.buckets[i], '_bucket'],
        ),
        [{ operator, le: '+Inf' }, reading.batches, '_bucket'],
        [{ operator }, reading.seconds, '_sum'],
        [{ operator }, reading.batches, '_count'],
      ]),
  },
  {
    name: 'process_resident_memory_bytes',
    type: 'gauge',
    labels: [],
    help: 'Resident memory.',
    samples: () => [[{}, process.memoryUsage.rss()]],
  },
  {
    name: 'process_cpu_seconds_total',
    type: 'counter',
    labels: [],
    help: 'User and system CPU time.',
    samples: () => [[{}, (process.cpuUsage().user + process.cpuUsage().system) / 1e6]],
  },
];
