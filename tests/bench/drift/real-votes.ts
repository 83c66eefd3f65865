import { metricsFor } from '../../../lib/metrics/index.ts';
import { byRequest } from '../../../lib/statistics/by-request.ts';
import { hash32 } from '../../../lib/statistics/hash.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import type { Vote } from '../../../schemas/evidence.ts';
import type { MetricId } from '../../../schemas/rows.ts';
import { SEGMENTS, type Simulation } from '../../operators/monitor/simulation.ts';
import { comparisonVotes, readDataSet } from '../labelled-votes.ts';
import { CHUNK, measure, TITLES } from './false-alarms.ts';
import { printHeader } from './table.ts';

/** The votes of openai.jsonl (Stiennon et al. 2020), with every metric of the `fast` profile. */
export async function realVotes(): Promise<{ votes: Vote[]; metrics: MetricId[] }> {
  const config = parseConfig({ profile: 'fast' });
  return {
    votes: await comparisonVotes(readDataSet('openai.jsonl'), config),
    metrics: await metricsFor(config),
  };
}

export async function realFalseAlarms(count: number): Promise<void> {
  const { votes, metrics } = await realVotes();
  // The data set has no judge and no predictions, so two real metrics take those places in the budget.
  const [judge, scorer] = ['jaccard_1', 'words'].map((name) =>
    metrics.findIndex((metric) => metric.name === name),
  );
  for (const vote of votes) {
    for (const text of [vote.a, vote.b]) text.scores = new Map([['judge', text.values[judge]]]);
    vote.prediction = 0.5 + (vote.a.values[scorer] - vote.b.values[scorer]) / 1000;
  }
  const requests = byRequest(votes);
  const feed = (simulation: Simulation): void => {
    for (const end = simulation.joined + CHUNK; simulation.joined < end; ) {
      const request = `r${simulation.joined}`;
      for (const vote of requests[Math.floor(simulation.random() * requests.length)]) {
        simulation.cast({ ...vote, request }, SEGMENTS[hash32(vote.id) % 3]);
      }
    }
  };
  printHeader(...TITLES);
  measure(
    { name: `Real votes resampled by request, ${metrics.length + 2} metrics`, setup: { metrics }, feed },
    count,
  );
}
