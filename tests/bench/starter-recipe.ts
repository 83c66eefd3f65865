// What a starter model learns from. The accuracy benchmark rebuilds one per fold by the same recipe.

import { MetricSpace } from '../../lib/metrics/metric-space.ts';
import { train } from '../../lib/preference-model/fit/train.ts';
import { trainingSet } from '../../lib/preference-model/fit/training-set.ts';
import { DEFAULT_RECIPE } from '../../lib/preference-model/fit/trees.ts';
import { type ModelContent, type ModelFile, sealModel } from '../../lib/preference-model/model-file.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Vote } from '../../schemas/evidence.ts';
import type { MetricId } from '../../schemas/rows.ts';
import { comparisonVotes, readDataSet } from './labelled-votes.ts';

export interface StarterVotes {
  votes: Vote[];
  /** The same votes, measured without the source, title or references. */
  sourceless: Vote[];
}

export async function starterVotes(config: Config): Promise<StarterVotes> {
  const records = readDataSet('openai.jsonl');
  const stripped = records.map(({ id, request, a, b, choice }) => ({ id, request, a, b, choice }));
  return {
    votes: await comparisonVotes(records, config),
    sourceless: await comparisonVotes(stripped, config),
  };
}

/**
 * The one weight that is set and not learnt. People were shown almost no text that loops, so their votes
 * would reward one for its length. This makes a text said twice lose about 5 in log-odds.
 */
function punishLoops({ columns, whole, withoutFold }: ModelContent): void {
  const column = columns.findIndex(({ name }) => name === 'repeated_passages');
  columns[column].scale = 0.5;
  for (const { weights } of [whole, ...withoutFold]) for (const own of weights) own[column] = -6;
}

export function buildStarter(
  { votes, sourceless }: StarterVotes,
  metrics: readonly MetricId[],
  time: number,
): ModelFile {
  const setup = { space: new MetricSpace(metrics, [], []), only: null, prior: null, workers: 1 };
  const { content } = train(trainingSet([...votes, ...sourceless], setup), DEFAULT_RECIPE);
  punishLoops(content);
  return sealModel(content, { starter: true, votes: votes.length, time });
}
