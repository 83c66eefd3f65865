// Thumbs and lone ratings become matched pairs, a liked text against a disliked one, so that the
// preference model and its SHAP values serve for them too.
import type { Opinion } from '../../../schemas/evidence.ts';
import type { ThumbFit } from '../../../schemas/summary/fit.ts';
import { groupBy, sumBy } from '../../statistics/aggregates.ts';
import { hash32 } from '../../statistics/hash.ts';
import { foldOf } from '../model-file.ts';
import { crossFit } from './cross-fit.ts';
import { correctness } from './figures.ts';
import { explainFit } from './importance.ts';
import { whyTooFew } from './segment-fit.ts';
import { type Example, type FitSetup, trainingSet } from './training-set.ts';
import { TreeTrainer } from './trees.ts';

interface OpinionPair extends Example {
  signal: 'thumbs' | 'ratings';
}

/** The lowest rating that counts as liked: it splits the ratings as evenly as possible. */
function likedThreshold(ratings: number[]): number {
  const sorted = Float64Array.from(ratings).sort();
  const median = sorted[sorted.length >> 1];
  const [below, upTo] = [sorted.indexOf(median), sorted.lastIndexOf(median) + 1];
  return below > sorted.length - upTo ? median : (sorted[upTo] ?? median);
}

/**
 * The two texts of a pair share a fold, so that neither leaks, and the same user scores, so that a judge that
 * scores one text in ten is on both sides of one pair in ten. Within those groups, pairing is random.
 */
function pairUp(
  opinions: Opinion[],
  signal: OpinionPair['signal'],
  isLiked: (opinion: Opinion) => boolean,
): OpinionPair[] {
  const order = new Map(opinions.map((opinion) => [opinion, hash32(opinion.id)]));
  const shuffled = [...order].sort(([, x], [, y]) => x - y).map(([opinion]) => opinion);
  const groups = groupBy(shuffled, ({ request, text }) =>
    JSON.stringify([foldOf(request), ...[...text.scores.keys()].sort()]),
  );
  return [...groups.values()].flatMap((group) => {
    const liked = group.filter(isLiked);
    const disliked = group.filter((opinion) => !isLiked(opinion)).slice(0, liked.length);
    return disliked.map(({ request, text }, i): OpinionPair => {
      const common = { request, signal, targeted: false };
      return i % 2 === 0
        ? { ...common, a: liked[i].text, b: text, choice: 'a' }
        : { ...common, a: text, b: liked[i].text, choice: 'b' };
    });
  });
}

export function pairOpinions(opinions: readonly Opinion[]): OpinionPair[] {
  const thumbed = opinions.filter(({ thumb }) => thumb !== null);
  const rated = opinions.filter(({ thumb, rating }) => thumb === null && !Number.isNaN(rating));
  const threshold = likedThreshold(rated.map(({ rating }) => rating));
  return [
    ...pairUp(thumbed, 'thumbs', ({ thumb }) => thumb === 'up'),
    ...pairUp(rated, 'ratings', ({ rating }) => rating >= threshold),
  ];
}

/** Without a prior: the starter knows which of two summaries wins, not what earns a thumb. */
export async function fitOpinions(opinions: readonly Opinion[], setup: FitSetup): Promise<ThumbFit | null> {
  const pairs = pairOpinions(opinions);
  const set = whyTooFew(pairs) ? null : trainingSet(pairs, { ...setup, prior: null });
  if (!set) return null;
  using trainer = new TreeTrainer(set);
  const { foldModels, margins } = crossFit(set, trainer);
  const [{ signal }] = pairs;
  return {
    signal: pairs.every((other) => other.signal === signal) ? signal : 'both',
    pairs: pairs.length,
    auc: sumBy(margins, (margin, row) => correctness(margin, set.labels[row])) / pairs.length,
    ...(await explainFit(set, foldModels)),
  };
}
