import { describe, expect, it } from 'vitest';
import { pairOpinions } from '../../../../lib/preference-model/fit/opinions.ts';
import { auc } from '../../../../lib/statistics/auc.ts';
import { normal, seededRandom } from '../../../../lib/statistics/random.ts';
import { spearman } from '../../../../lib/statistics/ranks.ts';
import { metricOf, refit, simulatedSide, simulatedVotes } from '../simulated-votes.ts';

/** Each reader's feeling is one metric plus noise; `say` turns it into a thumb or a rating. */
function opinionsOn(count, name, say, scoresOf = () => []) {
  const random = seededRandom(1);
  return Array.from({ length: count }, (_, i) => {
    const text = simulatedSide(random, scoresOf(i));
    const feeling = (metricOf(text, name) ?? 0) + normal(random);
    return { id: `o${i}`, request: `r${i}`, text, thumb: null, rating: Number.NaN, ...say(feeling) };
  });
}

const thumb = (feeling) => ({ thumb: feeling > -1.4 ? 'up' : 'down' });
const stars = (feeling) => ({ rating: Math.max(1, Math.min(5, Math.round(4.5 + feeling))) });

describe('thumbs and lone ratings', () => {
  it('name the metric that earns a thumb, with about its AUC, and make no model', async () => {
    const opinions = opinionsOn(4000, 'other', thumb);
    const { thumbFit, model } = await refit([], { opinions });
    const truth = auc(
      opinions.map(({ text }) => metricOf(text, 'other')),
      opinions.map((opinion) => Number(opinion.thumb === 'up')),
    );
    expect(model).toBeNull();
    expect(thumbFit.signal).toBe('thumbs');
    expect(thumbFit.importance.other).toBeGreaterThan(0.7);
    expect(Math.abs(thumbFit.auc - truth)).toBeLessThan(0.04);
  });

  it('do the same for ratings that crowd at the top of the scale', async () => {
    const { thumbFit } = await refit([], { opinions: opinionsOn(1000, 'characters', stars) });
    expect(thumbFit.signal).toBe('ratings');
    expect(thumbFit.importance.characters).toBeGreaterThan(0.7);
  });

  it('keep a sampled judge on both sides of a pair, and use no opinion twice', () => {
    const pairs = pairOpinions(opinionsOn(4000, 'judge', thumb, (i) => (i % 10 === 0 ? ['judge'] : [])));
    expect(pairs.filter(({ a }) => a.scores.size > 0).length).toBeGreaterThan(40);
    expect(pairs.every(({ a, b }) => a.scores.size === b.scores.size)).toBe(true);
    expect(new Set(pairs.flatMap(({ a, b }) => [a, b])).size).toBe(2 * pairs.length);
  });

  it('give nothing when everyone says the same', async () => {
    for (const said of [{ thumb: 'up' }, { rating: 5 }]) {
      expect((await refit([], { opinions: opinionsOn(1000, 'other', () => said) })).thumbFit).toBeNull();
    }
  });

  it("get each rated text's quality from the model of the votes", async () => {
    const opinions = opinionsOn(300, 'characters', stars);
    const { outOfFoldQuality } = await refit(
      simulatedVotes(400, (spread) => spread('characters')),
      { opinions },
    );
    const qualities = opinions.map(({ id }) => outOfFoldQuality.get(id));
    expect(
      spearman(
        qualities,
        opinions.map(({ rating }) => rating),
      ),
    ).toBeGreaterThan(0.5);
  });
});
