import { fitWindows } from '../../../lib/preference-model/fit/index.ts';
import { sigmoid } from '../../../lib/statistics/logistic.ts';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { voteOn } from '../../bench/labelled-votes.ts';

/** A few made-up metrics. `rouge_1` and `rouge_2` are close kin, and `idle` never varies. */
export const METRICS = ['characters', 'compression', 'jaccard_1', 'rouge_1', 'rouge_2', 'other', 'idle'].map(
  (name) => ({
    name,
    version: '1',
    family: name.split('_')[0],
    usesReference: name.startsWith('rouge'),
  }),
);

export const CONFIG = parseConfig({ profile: 'fast', search: { trials: 0 } });

export function metricOf(side, name) {
  return side.scores.get(name) ?? side.values[METRICS.findIndex((metric) => metric.name === name)];
}

export function simulatedSide(random, scores = []) {
  const values = Float32Array.from(METRICS, () => normal(random));
  values[4] = 0.9 * values[3] + 0.44 * values[4];
  values[6] = 1;
  const own = new Map(scores.map((name) => [name, normal(random)]));
  return { values, scores: own, ratings: new Map(), system: null, isReference: false, quality: Number.NaN };
}

/** `taste` gives the log-odds of a, from a function that reads a metric's spread. */
export function simulatedVotes(count, taste, { seed = 1, scores = [], perRequest = 2 } = {}) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, i) => {
    const [a, b] = [simulatedSide(random, scores), simulatedSide(random, scores)];
    const spread = (name) => metricOf(a, name) - metricOf(b, name);
    const choice = random() < sigmoid(taste(spread)) ? 'a' : 'b';
    return voteOn(`${seed}-v${i}`, `${seed}-r${Math.floor(i / perRequest)}`, a, b, choice);
  });
}

/** A little longer is better and much longer is worse, which only the trees can learn. */
export const mixedTaste = (spread) =>
  spread('jaccard_1') + Math.sign(spread('characters')) * (Math.abs(spread('characters')) < 1 ? 2 : -2);

export const swapped = (pair) => ({ ...pair, a: pair.b, b: pair.a });
export const flipped = (vote) => ({ ...vote, choice: vote.choice === 'a' ? 'b' : 'a' });

const BLANK = { weights: [[], []], trees: null, slope: 1 };
/** A model that says 50% to everything. */
export const COIN = {
  status: { id: 'coin' },
  columns: [],
  whole: BLANK,
  withoutFold: Array(5).fill(BLANK),
  seen: '',
};

export function refit(votes, { opinions = [], ...overrides } = {}) {
  const sides = [...votes.map(({ a }) => a), ...opinions.map(({ text }) => text)];
  const scores = [...new Set(sides.flatMap((side) => [...side.scores.keys()]))].sort();
  return fitWindows({
    ...{ config: CONFIG, metrics: METRICS, scoring: COIN, prior: null },
    ...{ state: null, thorough: true, replay: true, time: 0 },
    evidence: { votes, opinions, systems: new Map(), scores },
    segments: new Map([['all', votes]]),
    ...overrides,
  });
}
