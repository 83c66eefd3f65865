import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meansByRequest } from '../../../lib/statistics/by-request.ts';
import { studentT95 } from '../../../lib/statistics/interval.ts';
import { seededRandom } from '../../../lib/statistics/random.ts';

const estimate = (requests) =>
  meansByRequest(requests, 1, (value: number, into) => into.fill(value))[0].estimate();

test("Student's t is the tables'", () => {
  expect(studentT95(4)).toBeCloseTo(2.776, 2);
  expect(studentT95(9)).toBeCloseTo(2.262, 3);
  expect(studentT95(99)).toBeCloseTo(1.984, 3);
});

test("independent votes get Wilson's interval", () => {
  const { value, low, high } = estimate(Array.from({ length: 1000 }, (_, i) => [Number(i < 650)]));
  expect(value).toBeCloseTo(0.65, 12);
  expect(low).toBeCloseTo(0.6199, 3);
  expect(high).toBeCloseTo(0.6789, 3);
});

test('repeating every vote within its request adds no certainty', () => {
  const once = Array.from({ length: 100 }, (_, i) => [Number(i < 60)]);
  expect(estimate(once.map(([vote]) => Array(50).fill(vote)))).toEqual(estimate(once));
});

test('a perfect record on a few requests is not certainty', () => {
  const { low, high } = estimate(Array(10).fill(Array(100).fill(1)));
  expect(high).toBe(1);
  expect(low).toBeLessThan(0.75);
});

test('an interval holds its value and stays within 0 and 1', () => {
  const request = fc.array(fc.constantFrom(0, 0.5, 1), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(request, { minLength: 1 }), (requests) => {
      const { value, low, high } = estimate(requests);
      expect(0 <= low && low <= value && value <= high && high <= 1 && low < high).toBe(true);
    }),
  );
});

test.each([
  [30, 1],
  [20, 40],
  [200, 4],
])('covers the truth with %i requests of %i like votes', (count, size) => {
  const random = seededRandom(count);
  let covered = 0;
  for (let run = 0; run < 1500; run++) {
    const rates = Array.from({ length: count }, () => 0.4 + 0.5 * random());
    const { low, high } = estimate(
      rates.map((rate) => Array.from({ length: size }, () => Number(random() < rate))),
    );
    covered += Number(low <= 0.65 && 0.65 <= high);
  }
  expect(covered / 1500).toBeGreaterThan(0.93);
  expect(covered / 1500).toBeLessThan(0.98);
});
