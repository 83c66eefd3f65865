import { metricsFor } from '../../../operators/featurize/metrics/index.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import type { Vote } from '../../../schemas/evidence.ts';
import type { MetricId } from '../../../schemas/rows.ts';
import { comparisonVotes, readDataSet } from '../labelled-votes.ts';

/** The votes of openai.jsonl (Stiennon et al. 2020), with every metric of the `fast` profile. */
export async function realVotes(): Promise<{ votes: Vote[]; metrics: MetricId[] }> {
  const config = parseConfig({ profile: 'fast' });
  return { votes: await comparisonVotes(readDataSet('openai.jsonl'), config), metrics: await metricsFor(config) };
}
