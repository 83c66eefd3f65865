import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { featurizeSettings } from './featurize.ts';
import { findingsSettings } from './findings.ts';
import { inputSettings } from './input.ts';
import { kafkaSettings } from './kafka.ts';
import { modelSettings } from './model.ts';
import { serveSettings } from './serve.ts';
import { summarizeSettings } from './summarize.ts';
import { count, duration, section } from './types.ts';
import { watchSettings } from './watch.ts';

/** Every setting, declared once. Flags, PLUMBLINE_* variables and docs/configuration.md are derived from it. */
export const configSchema = z.strictObject({
  workers: count
    .default(Math.min(availableParallelism(), 16))
    .meta({ description: 'Threads that featurize and fit.', shownDefault: 'one per core, up to 16' }),
  rating: z
    .string()
    .optional()
    .describe('The aspect whose ratings make votes. Unset: the mean of all aspects.'),
  lowerIsBetter: z
    .array(z.string())
    .default([])
    .describe('Your scores where lower is better. `judge` covers its versions, such as `judge@2`.'),
  traceUrl: z
    .string()
    .regex(/^https?:\/\/.*\{id\}/, { error: 'expected an http(s) address that contains {id}' })
    .optional()
    .describe('Turns the ids in an incident into links to your tracing tool; `{id}` stands for the id.'),
  batch: section({
    rows: count.default(250).describe('The most records in a batch.'),
    bytes: count.default(1_000_000).describe('The most bytes of input in a batch.'),
    linger: duration('20ms').describe('In `serve`, how long a batch waits to fill.'),
  }),
  pair: section({
    rivals: count
      .default(32)
      .describe('The most earlier outputs of its request that an output is paired with.'),
    capacity: count
      .default(100_000)
      .describe('The most outputs that wait to be paired; the oldest are evicted first.'),
  }),
  retrain: section({
    window: count
      .default(20_000)
      .describe('The latest votes kept per segment, and the latest thumbs and ratings.'),
    votes: count
      .default(1000)
      .describe('Refit after this many new votes and thumbs, or half the window so far if that is more.'),
    interval: duration('10s').describe(
      'In `serve`, also refit this often while anything changes, but spend at most a fifth of the time refitting.',
    ),
  }),
  retention: section({
    records: duration('7d').describe(
      'How long a record waits for feedback or to be paired, and feedback for its record.',
    ),
    grace: duration('1h').describe(
      'The least time that the store keeps what arrives, so that a backfill can join.',
    ),
    ids: duration('30d').describe('How long after its arrival an id is still recognised as a duplicate.'),
  }),
  ...inputSettings,
  ...featurizeSettings,
  ...modelSettings,
  ...findingsSettings,
  ...watchSettings,
  ...summarizeSettings,
  ...serveSettings,
  ...kafkaSettings,
});

/** Plain data, so that it can be sent to a worker. */
export type Config = z.output<typeof configSchema>;
export type Settings = z.input<typeof configSchema>;
