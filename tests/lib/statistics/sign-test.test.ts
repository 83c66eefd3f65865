import { expect, test } from 'vitest';
import { everyLook } from '../../../lib/statistics/interval.ts';
import { clearlyOutnumbers } from '../../../lib/statistics/sign-test.ts';

/** The exact chance that a fair coin ever meets a rule, when it is checked after every toss. */
function chanceOfEver(tosses, rule) {
  let chances = [1];
  for (let n = 1; n <= tosses; n++) {
    chances = [...chances, 0].map((chance, heads) =>
      rule(heads, n - heads) ? 0 : (chance + (chances[heads - 1] ?? 0)) / 2,
    );
  }
  return 1 - chances.reduce((x, y) => x + y);
}

test('the sign test keeps its level at every look, and uses a fair part of it', () => {
  const chance = chanceOfEver(400, (heads, tails) => clearlyOutnumbers(heads, tails, 0.01));
  expect(chance).toBeLessThan(0.01);
  expect(chance).toBeGreaterThan(0.005);
});

test('so does the boundary of the confidence sequence', () => {
  const chance = chanceOfEver(2000, (x, y) => Math.abs(x - y) > everyLook(x + y) * Math.sqrt(x + y));
  expect(chance).toBeLessThan(0.05);
  expect(chance).toBeGreaterThan(0.025);
});
