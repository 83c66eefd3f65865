import { basename } from 'node:path';
import type { Config } from '../../schemas/config/index.ts';
import type { MetricId } from '../../schemas/rows.ts';
import { type CustomMetric, loadCustomMetrics } from './custom.ts';
import { coherenceMetrics } from './families/coherence.ts';
import { controlMetrics } from './families/control.ts';
import { coverageMetrics } from './families/coverage.ts';
import { faithfulnessMetrics } from './families/faithfulness.ts';
import { lengthMetrics } from './families/length.ts';
import { meaningMetrics } from './families/meaning.ts';
import { referenceMetrics } from './families/reference.ts';
import { repetitionMetrics } from './families/repetition.ts';
import { sourceOverlapMetrics } from './families/source-overlap.ts';
import type { Metric } from './metric.ts';

export const BUILT_IN_METRICS: readonly Metric[] = [
  ...referenceMetrics,
  ...sourceOverlapMetrics,
  ...lengthMetrics,
  ...coverageMetrics,
  ...faithfulnessMetrics,
  ...repetitionMetrics,
  ...coherenceMetrics,
  ...controlMetrics,
  ...meaningMetrics,
];

/** The 17 metrics of the ExplainSumm thesis. */
export const THESIS_METRICS: readonly string[] = [
  'rouge_1',
  'rouge_2',
  'rouge_l',
  'bleu',
  'source_cosine',
  'reference_cosine',
  ...[...sourceOverlapMetrics, ...lengthMetrics].map(({ name }) => name),
];

export type MetricSettings = Pick<Config, 'profile' | 'encoder' | 'rouge' | 'customMetrics'>;

/** The metrics in use: `ids` lists the built-in ones and then the custom ones. */
export interface MetricSet {
  builtIn: readonly Metric[];
  custom: readonly CustomMetric[];
  ids: MetricId[];
}

const descriptions = new Map(BUILT_IN_METRICS.map(({ name, description }) => [name, description]));

/** Everything that decides a metric's values: its definition, and the settings that bear on it. */
function versionOf({ name, revision = 1, usesEncoder }: Metric, { encoder, rouge }: MetricSettings): string {
  const parts = [String(revision)];
  // By its last name, so that a copy of the hub's model in a folder is the same encoder.
  if (usesEncoder) parts.push(basename(encoder.model), encoder.precision);
  if (name.startsWith('rouge_') && rouge.stem) parts.push('stem');
  if (name.startsWith('rouge_') && rouge.pooled) parts.push('pooled');
  return parts.join('/');
}

export async function selectMetrics(
  config: MetricSettings,
  extra: readonly CustomMetric[] = [],
): Promise<MetricSet> {
  const builtIn = BUILT_IN_METRICS.filter(({ usesEncoder }) => !usesEncoder || config.profile === 'standard');
  const names = BUILT_IN_METRICS.map(({ name }) => name);
  const custom = await loadCustomMetrics(config.customMetrics, extra, names);
  for (const { name, description } of custom) if (description) descriptions.set(name, description);
  const identify = (
    { name, family = 'custom', needs = [] }: Metric | CustomMetric,
    version: string,
  ): MetricId => ({
    name,
    version,
    family,
    usesReference: needs.includes('references'),
  });
  const ids = [
    ...builtIn.map((metric) => identify(metric, versionOf(metric, config))),
    ...custom.map((metric) => identify(metric, String(metric.version ?? 1))),
  ];
  return { builtIn, custom, ids };
}

/** The metrics that featurize computes under this config, in column order. */
export async function metricsFor(config: MetricSettings): Promise<MetricId[]> {
  return (await selectMetrics(config)).ids;
}

/** One line for a reader. Custom metrics are known once `metricsFor` has loaded them. */
export function describeMetric(name: string): string | undefined {
  return descriptions.get(name);
}
