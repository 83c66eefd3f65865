import { expect, test } from 'vitest';
import { MOST_RATERS } from '../../../lib/evaluation/raters.ts';
import { comparison, drive, output } from '../../support/driver.ts';
import { times } from '../../support/evidence.ts';

async function ratersOf(records) {
  const run = await drive({ search: { trials: 0 } });
  await run.send(records);
  await run.finish();
  return run.summary().raters;
}

test('someone who always picks the first side agrees with the others half the time', async () => {
  // Every other pair is shown in reverse, and the careful raters always choose x.
  const raters = await ratersOf(
    times(60, (i) => {
      const ids = [`x${i}`, `y${i}`];
      const [about, choice] = i % 2 ? [ids.toReversed(), 'b'] : [ids, 'a'];
      return [
        ...ids.map((id) => output(id, { request: `r${i}`, system: id[0] })),
        ...['ann', '__proto__'].map((rater) => ({ about, choice, rater })),
        { about, choice: 'a', rater: 'hasty' },
      ];
    }).flat(),
  );
  const { hasty, ann } = Object.fromEntries(raters.map((one) => [one.rater, one]));
  expect(raters).toHaveLength(3);
  expect(hasty).toMatchObject({ votes: 60, others: { value: expect.closeTo(0.5), votes: 60 }, scorer: null });
  expect(hasty.first.low).toBeGreaterThan(0.9);
  expect([ann.others.value, ann.first.value]).toEqual([expect.closeTo(0.75), expect.closeTo(0.5)]);
});

test('the scorer stands in where no pair is shared, and only the busiest raters are listed', async () => {
  const raters = await ratersOf([
    ...times(1200, (i) => comparison(`once${i}`, { request: `q${i}`, choice: 'a', rater: `u${i}` })),
    ...times(40, (i) => comparison(`c${i}`, { request: `r${i}`, choice: i < 30 ? 'a' : 'b', rater: 'ann' })),
    ...times(50, (i) => comparison(`anonymous${i}`, { choice: 'a' })),
  ]);
  expect(raters).toHaveLength(MOST_RATERS);
  expect(raters[0]).toMatchObject({ rater: 'ann', others: null, scorer: { value: expect.closeTo(0.75) } });
  expect(raters[1]).toMatchObject({ votes: 1, first: null });
});
