import { describe, expect, test } from 'vitest';
import { BUILT_IN_METRICS, namesWithRole } from '../../../lib/metrics/index.ts';
import { seededRandom } from '../../../lib/statistics/random.ts';
import { METRICS, pair, times, vote } from '../../support/evidence.ts';
import { compareRelease, everDecides, repeatRelease, simulateRelease } from '../../support/release.ts';

/** Pairs with v2 on side a. `make` gives each one's fields, and a `choice` if it has a vote. */
const release = (size, make = () => ({})) =>
  times(size, (i) => {
    const { a, b, ...rest } = make(i);
    const fields = { a: { system: 'v2', ...a }, b: { system: 'v1', ...b }, ...rest };
    return { pair: pair(i, fields), votes: rest.choice ? [vote(i, fields)] : [] };
  });
const winning = (share) => (i) => ({ choice: i % 20 < 20 * share ? 'a' : 'b' });

describe('daily looks', () => {
  test('rarely give equal systems a verdict, as they often do with --once', () => {
    const random = seededRandom(1);
    const histories = times(150, () =>
      simulateRelease(random, { pairs: 200, votes: 200, truth: 0.5, coverage: 0 }),
    );
    const wrong = (once) => histories.filter((pairs) => everDecides(pairs, 20, once)).length / 150;
    expect(wrong(false)).toBeLessThan(0.05);
    expect(wrong(true)).toBeGreaterThan(0.1);
  });

  test('are the default, and the votes asked for allow for them', () => {
    const pairs = release(100, winning(0.65));
    const { verdict, moreVotes } = compareRelease(pairs);
    expect([verdict, compareRelease(pairs, { once: true }).verdict]).toEqual(['undecided', 'better']);
    const size = 100 + moreVotes;
    const { settled } = repeatRelease(100, 1, { pairs: size, votes: size, truth: 0.65, coverage: 0 }, {});
    expect(settled).toBeGreaterThan(0.65);
    expect(settled).toBeLessThan(0.95);
  });
});

test.each([
  [0.6, 'better'],
  [0.5, 'no-worse'],
  [0.4, 'undecided'],
  [0.3, 'worse'],
])('with a margin of 10 points, a win rate of %f is %s', (share, verdict) => {
  expect(compareRelease(release(400, winning(share)), { margin: 0.1 }).verdict).toBe(verdict);
});

describe('raters', () => {
  test.each([0, 1, 2, 7, 400])('%i named raters can give a verdict', (raters) => {
    const pairs = release(400, (i) => ({
      ...winning(0.7)(i),
      rater: raters ? `r${Math.floor((i * raters) / 400)}` : undefined,
    }));
    const { verdict, warnings } = compareRelease(pairs);
    expect([verdict, warnings.length]).toEqual(['better', Number(raters === 1)]);
  });

  test.each(['a', 'b'])('one who always picks %s decides nothing, among votes with no name', (choice) => {
    const pairs = release(1000, (i) => (i < 200 ? { choice, rater: 'lazy' } : winning(0.5)(i)));
    expect(compareRelease(pairs)).toMatchObject({
      verdict: 'undecided',
      warnings: [expect.stringContaining('without the rater "lazy": the win rate is 50.0%')],
    });
  });

  test('five who differ widely decide nothing, however many votes they cast', () => {
    const pairs = release(2000, (i) => ({
      ...winning([0.4, 0.5, 0.6, 0.75, 0.8][Math.floor(i / 400)])(i),
      rater: `r${Math.floor(i / 400)}`,
    }));
    expect(compareRelease(pairs)).toMatchObject({
      verdict: 'undecided',
      warnings: [expect.stringContaining('differ too much')],
    });
  });
});

describe('defects', () => {
  const named = (name) => {
    const { family } = BUILT_IN_METRICS.find((metric) => metric.name === name);
    return { metrics: METRICS.with(1, { ...METRICS[1], name, family }) };
  };
  const faulty =
    (ours, theirs, rest = () => ({})) =>
    (i) => ({ a: { overlap: ours(i) }, b: { overlap: theirs(i) }, ...rest(i) });
  const options = named('unsupported_numbers');

  test.each(namesWithRole('defect'))('clearly more of %s fails a candidate with no votes', (name) => {
    const pairs = release(
      100,
      faulty(
        (i) => Number(i < 30),
        (i) => Number(i < 5),
      ),
    );
    expect(compareRelease(pairs, named(name))).toMatchObject({ verdict: 'worse', decidedBy: 'defects' });
  });

  test.each([
    ['fewer', 100, () => 0, () => 1, 0],
    ['a rise that chance explains', 100, (i) => Number(i < 20), (i) => Number(i >= 90), 0],
    ['a rise of under 1%', 3000, (i) => Number(i < 25), () => 0, 0],
    ['a rise within the margin', 500, (i) => Number(i < 20), () => 0, 0.05],
    ['defects where the anchor was not measured', 100, () => 1, () => Number.NaN, 0],
  ])('%s does not', (_, size, ours, theirs, margin) => {
    expect(compareRelease(release(size, faulty(ours, theirs)), { ...options, margin }).verdict).toBe(
      'undecided',
    );
  });

  test('many pairs of one request count once', () => {
    const pairs = release(
      100,
      faulty(
        () => 1,
        () => 0,
        () => ({ request: 'same' }),
      ),
    );
    expect(compareRelease(pairs, options).verdict).toBe('undecided');
  });

  test('votes outrank a defect metric, but not empty texts', () => {
    expect(
      compareRelease(
        release(
          100,
          faulty(
            () => 1,
            () => 0,
            winning(1),
          ),
        ),
        options,
      ).verdict,
    ).toBe('better');
    expect(compareRelease(release(100, () => ({ a: { characters: 0 }, choice: 'a' }))).verdict).toBe('worse');
  });

  test.each([
    [10, 0, 0.5],
    [10, 10, 0.55],
    [0, 10, 0.55],
  ])(
    '%i missing outputs, against the anchor’s %i, make 55 wins of 100 a win rate of %f',
    (ours, theirs, rate) => {
      const alone = (size, system) => times(size, (i) => ({ request: `${system} ${i}`, system }));
      const outputs = [...alone(ours, 'v1'), ...alone(theirs, 'v2'), ...alone(50, 'v3')];
      const { winRate, warnings } = compareRelease(release(100, winning(0.55)), { outputs });
      expect([winRate, warnings.length]).toEqual([expect.closeTo(rate, 9), Number(ours > 0)]);
    },
  );
});

describe('deciding by a score', () => {
  const liked = { a: { scores: { judge: 1 } }, b: { scores: { judge: 0 } } };
  const earlier = (choice) =>
    release(20, (i) => ({ ...liked, a: { ...liked.a, system: 'v0' }, request: `old ${i}`, choice }));

  test.each([
    [undefined, 'unconfirmed', 'better'],
    ['a', 'confirmed', 'better'],
    ['b', 'contradicted', 'undecided'],
  ])('with earlier votes for %s it is %s', (choice, status, verdict) => {
    const pairs = [...release(50, () => liked), ...earlier(choice)];
    expect(compareRelease(pairs, { decideBy: 'judge' })).toMatchObject({ verdict, score: { status } });
  });

  test('yields to votes and to defects', () => {
    const decide = (make) => compareRelease(release(100, make), { decideBy: 'judge' });
    expect(decide(() => ({ ...liked, choice: 'b' }))).toMatchObject({ verdict: 'worse', decidedBy: 'votes' });
    expect(decide(() => ({ ...liked, a: { ...liked.a, characters: 0 } })).verdict).toBe('worse');
  });

  test('refuses a name that no pair has', () => {
    expect(() => compareRelease(release(20), { decideBy: 'jugde' })).toThrow('"jugde"');
  });
});
