// What a starter model learns from. The accuracy benchmark rebuilds one per fold by the same recipe.
import { type ModelFile, sealModel } from '../../operators/model/model-file.ts';
import { MetricSpace } from '../../operators/pair/spread.ts';
import { train } from '../../operators/retrain/fit/train.ts';
import { trainingSet } from '../../operators/retrain/fit/training-set.ts';
import { DEFAULT_RECIPE } from '../../operators/retrain/fit/trees.ts';
import { byRequest } from '../../operators/statistics/by-request.ts';
import { type Random, seededRandom } from '../../operators/statistics/random.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Vote } from '../../schemas/evidence.ts';
import type { MetricId } from '../../schemas/rows.ts';
import { comparisonVotes, readDataSet } from './labelled-votes.ts';

const between = (low: number, high: number, random: Random) => low + (high - low) * random();
const firstPart = (words: string[], share: number) => words.slice(0, Math.ceil(words.length * share));

/** Ways in which generation loops. People were shown almost no such texts, so their votes cannot teach it. */
const LOOPS: ((words: string[], random: Random) => string[])[] = [
  (words, random) =>
    Array(Math.floor(between(2, 5, random)))
      .fill(words)
      .flat(),
  (words, random) => {
    const start = firstPart(words, between(0.3, 1, random));
    const loop = start.slice(-Math.floor(between(3, 12, random)));
    return [
      ...start,
      ...Array(Math.floor(between(2, 6, random)))
        .fill(loop)
        .flat(),
    ];
  },
];

/** Simulated comparisons, for every fifth request: a summary beats a looping copy of itself. */
function loopingCopies(records) {
  const random = seededRandom(1);
  return byRequest<(typeof records)[number]>(records)
    .filter((_, i) => i % 5 === 0)
    .map(([record], i) => {
      const text = LOOPS[i % LOOPS.length](record.a.text.split(/\s+/), random).join(' ');
      return { ...record, id: `${record.id} looping`, b: { text }, choice: 'a' };
    });
}

export interface StarterVotes {
  human: Vote[];
  /** The looping copies, and every comparison once more with its source hidden. */
  derived: Vote[];
}

export async function starterVotes(config: Config): Promise<StarterVotes> {
  const records = readDataSet('openai.jsonl');
  const looping = loopingCopies(records);
  const sourceless = [...records, ...looping].map(({ id, request, a, b, choice }) => ({
    id: `${id} sourceless`,
    request,
    a,
    b,
    choice,
  }));
  return {
    human: await comparisonVotes(records, config),
    derived: await comparisonVotes([...looping, ...sourceless], config),
  };
}

export function buildStarter(
  { human, derived }: StarterVotes,
  metrics: readonly MetricId[],
  time: number,
): ModelFile {
  const set = trainingSet([...human, ...derived], { space: new MetricSpace(metrics, [], []), only: null, prior: null });
  return sealModel(train(set, DEFAULT_RECIPE).content, { starter: true, votes: human.length, time });
}
