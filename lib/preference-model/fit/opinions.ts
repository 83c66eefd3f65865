// Thumbs and lone ratings become matched pairs, a liked text against a disliked one, so that the
// preference model and its SHAP values serve for them too.
import type { Opinion } from '../../../schemas/evidence.ts';
import type { ThumbFit } from '../../../schemas/summary/fit.ts';
import { sumBy } from '../../statistics/aggregates.ts';
import { groupBy } from '../../statistics/by-request.ts';
import { hash32 } from '../../statistics/hash.ts';
import { foldOf } from '../model-file.ts';
import { crossFit } from './cross-fit.ts';
import { hit } from './figures.ts';
import { explainFit } from './importance.ts';
import { shortage } from './segment-fit.ts';
import { type Example, type Setup, trainingSet } from './training-set.ts';
import { TreeGrower } from './trees.ts';

interface Match extends Example {
  signal: 'thumbs' | 'ratings';
}

/** Ratings split where the two sides come out most even. */
function likedFrom(ratings: number[]): number {
  const sorted = Float64Array.from(ratings).sort();
  const median = sorted[sorted.length >> 1];
  const [below, upTo] = [sorted.indexOf(median), sorted.lastIndexOf(median) + 1];
  return below > sorted.length - upTo ? median : (sorted[upTo] ?? median);
}

/**
 * Partners share a fold, so that neither leaks, and the same user scores, so that a judge that scores
 * one text in ten is on both sides of one pair in ten. Otherwise they meet at random.
 */
function match(
  opinions: Opinion[],
  signal: Match['signal'],
  isLiked: (opinion: Opinion) => boolean,
): Match[] {
  const shuffled = opinions
    .map((opinion) => ({ opinion, order: hash32(opinion.id) }))
    .sort((x, y) => x.order - y.order)
    .map(({ opinion }) => opinion);
  const groups = groupBy(shuffled, ({ request, text }) =>
    JSON.stringify([foldOf(request), ...[...text.scores.keys()].sort()]),
  );
  return [...groups.values()].flatMap((group) => {
    const liked = group.filter(isLiked);
    const disliked = group.filter((opinion) => !isLiked(opinion)).slice(0, liked.length);
    return disliked.map(({ request, text }, i): Match => {
      const common = { request, signal, targeted: false };
      return i % 2 === 0
        ? { ...common, a: liked[i].text, b: text, choice: 'a' }
        : { ...common, a: text, b: liked[i].text, choice: 'b' };
    });
  });
}

export function matchOpinions(opinions: readonly Opinion[]): Match[] {
  const thumbed = opinions.filter(({ thumb }) => thumb !== null);
  const rated = opinions.filter(({ thumb, rating }) => thumb === null && !Number.isNaN(rating));
  const threshold = likedFrom(rated.map(({ rating }) => rating));
  return [
    ...match(thumbed, 'thumbs', ({ thumb }) => thumb === 'up'),
    ...match(rated, 'ratings', ({ rating }) => rating >= threshold),
  ];
}

/** Without a prior: the starter knows which of two summaries wins, not what earns a thumb. */
export async function fitOpinions(opinions: readonly Opinion[], setup: Setup): Promise<ThumbFit | null> {
  const matches = matchOpinions(opinions);
  const set = shortage(matches) ? null : trainingSet(matches, { ...setup, prior: null });
  if (!set) return null;
  using grower = new TreeGrower(set);
  const { members, margins } = crossFit(set, grower);
  const [{ signal }] = matches;
  return {
    signal: matches.every((other) => other.signal === signal) ? signal : 'both',
    pairs: matches.length,
    auc: sumBy(margins, (margin, row) => hit(margin, set.labels[row])) / matches.length,
    ...(await explainFit(set, members)),
  };
}
