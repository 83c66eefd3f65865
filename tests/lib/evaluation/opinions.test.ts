import { describe, expect, test } from 'vitest';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import { spearman } from '../../../lib/statistics/ranks.ts';
import { opinion, times } from '../../support/evidence.ts';
import { find } from './find.ts';

describe('thumbs', () => {
  const random = seededRandom(1);
  const opinions = times(4000, (i) => {
    const up = random() < (i % 2 ? 0.9 : 0.8);
    const seen = Number(up) + normal(random);
    const scores = i % 10 < 3 ? { judge: seen, errors: -seen } : {};
    const text = { system: i % 2 ? 'v2' : 'v1', overlap: random(), scores };
    return opinion(i, { text, thumb: up ? 'up' : 'down' });
  });
  const { thumbs, segments, judges } = find({ opinions }, { lowerIsBetter: ['errors'] });
  const holds = ({ low, high }, truth) => low < truth && truth < high && high - low < 0.1;

  test('give each metric an AUC on the texts that have it', () => {
    expect(holds(thumbs.auc.judge, 0.76)).toBe(true);
    expect(holds(thumbs.auc.overlap, 0.5)).toBe(true);
    expect(thumbs.auc.judge.count).toBe(1200);
    expect(thumbs.auc.errors).toEqual(thumbs.auc.judge);
    expect(thumbs.auc.rouge_1).toBeUndefined();
    expect(judges.judge.coverage.thumbs).toBe(0.3);
  });

  test('give each system a rate, and are no votes', () => {
    expect(holds(thumbs.systems.v1.rate, 0.8) && holds(thumbs.systems.v2.rate, 0.9)).toBe(true);
    expect(thumbs.up).toBe(thumbs.systems.v1.up + thumbs.systems.v2.up);
    expect(segments.all.votes).toBe(0);
  });

  test('of one kind give a rate and no AUC', () => {
    const allUp = find({ opinions: opinions.filter(({ thumb }) => thumb === 'up') }).thumbs;
    expect([allUp.rate.value, allUp.auc]).toEqual([1, {}]);
  });
});

describe('ratings', () => {
  test('of lone outputs give an AUC over all their grades', () => {
    const opinions = times(50, (i) =>
      opinion(i, { rating: i % 5, text: { overlap: Math.min(i % 5, 3), ratings: { overall: i % 5 } } }),
    );
    // Of the ten pairs of grades, the metric orders nine and ties one.
    expect(find({ opinions }).ratings.auc.overlap).toMatchObject({
      value: expect.closeTo(0.95, 12),
      count: 50,
    });
  });

  test('give correlations per aspect, within requests and among systems', () => {
    const random = seededRandom(2);
    const table = times(20, () =>
      times(6, (s) => {
        const relevance = Math.round(s / 2 + 2 * random());
        return {
          system: `s${s}`,
          overlap: Math.round(relevance + normal(random)),
          ratings: { relevance, fluency: 5 },
        };
      }),
    );
    const opinions = table.flatMap((texts, r) =>
      texts.map((text, s) => opinion(6 * r + s, { request: `r${r}`, text })),
    );
    const outOfFoldQuality = new Map(opinions.map(({ id, text }) => [id, -text.ratings.get('relevance')]));
    const { relevance, fluency } = find({ opinions }, {}, { outOfFoldQuality }).ratings.aspects;

    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const [metricOf, ratingOf] = [({ overlap }) => overlap, ({ ratings }) => ratings.relevance];
    const perSystem = (of) => times(6, (s) => mean(table.map((texts) => of(texts[s]))));
    const { summaryLevel, systemLevel, agreement } = relevance.metrics.overlap;
    expect(summaryLevel.value).toBeCloseTo(
      mean(table.map((t) => spearman(t.map(metricOf), t.map(ratingOf)))),
      12,
    );
    expect(systemLevel).toBeCloseTo(spearman(perSystem(metricOf), perSystem(ratingOf)), 12);
    expect(agreement.low).toBeGreaterThan(0.5);
    expect(relevance.metrics.scorer.summaryLevel.value).toBeCloseTo(-1, 12);
    expect(fluency).toEqual({ texts: 120, requests: 20, systems: 6, metrics: {} });
  });

  test('of one text by several people count as their mean', () => {
    const opinions = times(40, (r) =>
      [
        [`x${r}`, 2, 1],
        [`x${r}`, 2, 5],
        [`y${r}`, 1, 2],
      ].map(([about, overlap, overall], k) =>
        opinion(3 * r + k, { about, request: `r${r}`, text: { overlap, ratings: { overall } } }),
      ),
    ).flat();
    const { texts, metrics } = find({ opinions }).ratings.aspects.overall;
    expect([texts, metrics.overlap.agreement.value]).toEqual([80, 1]);
  });
});
