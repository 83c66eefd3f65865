import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auc, aucByRequest } from '../../../lib/statistics/auc.ts';
import { shareInterval } from '../../../lib/statistics/interval.ts';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import { pearson, ranks, spearman } from '../../../lib/statistics/ranks.ts';

const small = fc.integer({ min: -4, max: 4 });

describe('ranks and correlations', () => {
  test('a rank counts the smaller values, and half of the equal ones', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(small, fc.double({ noNaN: true }))), (values) => {
        const expected = values.map(
          (x) => values.filter((y) => y < x).length + (values.filter((y) => y === x).length + 1) / 2,
        );
        expect([...ranks(values)]).toEqual(expected);
      }),
    );
  });

  test("equal SciPy's on data with ties", () => {
    const [x, y] = [
      [1, 2, 2, 3, 5, 8, 13],
      [2, 1, 4, 4, 3, 9, 7],
    ];
    expect(pearson(x, y)).toBeCloseTo(0.776240537945, 10);
    expect(spearman(x, y)).toBeCloseTo(0.754545454545, 10);
  });

  test('a constant has no correlation', () => {
    expect(pearson([0.1, 0.1, 0.1], [1, 2, 3])).toBeNaN();
    expect(spearman([], [])).toBeNaN();
  });
});

describe('AUC', () => {
  const byDefinition = (items) => {
    const wins = items.flatMap(([x, g]) =>
      items.filter(([, h]) => g > h).map(([y]) => (Math.sign(x - y) + 1) / 2),
    );
    return wins.reduce((sum, win) => sum + win, 0) / wins.length;
  };

  test.each([1, 5])('equals the count over all pairs, with grades up to %i', (max) => {
    fc.assert(
      fc.property(fc.array(fc.tuple(small, fc.integer({ min: 0, max }))), (items) => {
        const [scores, grades] = [items.map(([x]) => x), items.map(([, g]) => g)];
        const expected = byDefinition(items);
        const found = [aucByRequest(scores, grades, [...items.keys()]).value];
        if (max === 1) found.push(auc(scores, grades));
        for (const value of found) expect(value.toFixed(9)).toBe(expected.toFixed(9));
      }),
    );
  });

  test('its interval covers the truth when each request is rated four times alike', () => {
    const random = seededRandom(1);
    // Two unit normals that lie 1 apart.
    const truth = 0.7602;
    let covered = 0;
    for (let run = 0; run < 600; run++) {
      const texts = Array.from({ length: 200 }, () => Number(random() < 0.8)).map((up) => [
        up + normal(random),
        up,
      ]);
      const thumbs = texts.flatMap((text, request) => Array(4).fill([...text, request]));
      const [scores, grades, requests] = [0, 1, 2].map((column) => thumbs.map((thumb) => thumb[column]));
      const { low, high } = shareInterval(aucByRequest(scores, grades, requests));
      covered += Number(low <= truth && truth <= high);
    }
    expect(covered / 600).toBeGreaterThan(0.93);
    expect(covered / 600).toBeLessThan(0.975);
  });
});
