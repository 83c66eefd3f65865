import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../lib/statistics/random.ts';
import { pair, times, vote } from '../../support/evidence.ts';
import { compareRelease, repeatRelease, simulateRelease } from '../../support/release.ts';

const once = (given, seed = 1) => compareRelease(simulateRelease(seededRandom(seed), given), { once: true });

test('says better, worse or undecided', () => {
  expect([0.65, 0.35, 0.5].map((truth) => once({ truth }).verdict)).toEqual(['better', 'worse', 'undecided']);
});

test('a judge that always picks the candidate cannot hide that it is worse', () => {
  const verdict = once({ truth: 0.4, bias: 1 });
  expect(verdict.verdict).toBe('worse');
  expect(verdict.predictors[0]).toMatchObject({ name: 'judge', winRate: 1 });
});

test('predictions alone settle nothing', () => {
  const verdict = once({ truth: 0.9, votes: 0 });
  expect(verdict).toMatchObject({ verdict: 'undecided', winRate: null, votes: 0, moreVotes: 200 });
});

test('the order of the pairs changes nothing', () => {
  const pairs = simulateRelease(seededRandom(2), { skill: 1, coverage: 0.5 });
  expect(compareRelease(pairs.toReversed())).toEqual(compareRelease(pairs));
});

test('targeted votes stay out, and so does a judge that was run only on what was sampled', () => {
  const pairs = simulateRelease(seededRandom(3));
  const isHard = ({ pair: { a, b } }) =>
    a.scores.get('judge') < b.scores.get('judge') === (a.system === 'v2');
  const hard = new Set(pairs.filter((voted) => voted.votes.length === 0 && isHard(voted)).slice(0, 600));
  for (const voted of pairs) {
    if (hard.has(voted)) voted.votes = [vote(0, { targeted: true })];
    else if (voted.votes.length === 0) voted.pair.a.scores = new Map();
  }
  const { winRate, votesAlone, votes, targetedVotes } = compareRelease(pairs);
  expect([votes, targetedVotes]).toEqual([300, 600]);
  expect(winRate).toBeCloseTo(votesAlone.value, 2);
});

test.each([
  [0.2, 0.26],
  [0.8, 0.8],
])(
  'with most votes on the tenth that a judge saw, where v2 wins 80%, and %f elsewhere',
  (elsewhere, truth) => {
    const pairs = times(3000, (i) => {
      const scores = i < 300 ? { judge: 1 } : {};
      const fields = { a: { system: 'v2', scores }, b: { system: 'v1', scores } };
      const choice = (i % 5) / 5 < (i < 300 ? 0.8 : elsewhere) ? 'a' : 'b';
      return { pair: pair(i, fields), votes: i < 330 ? [vote(i, { ...fields, choice })] : [] };
    });
    const { winRate, low, high, warnings } = compareRelease(pairs, { once: true });
    expect(winRate).toBeCloseTo(truth, 6);
    expect([warnings.length > 0, high - low > 0.1]).toEqual(Array(2).fill(elsewhere !== 0.8));
  },
);

test('equal ratings count as a tie', () => {
  const pairs = times(40, (i) => {
    const fields = {
      a: { system: 'v2', ratings: { overall: 5 } },
      b: { system: 'v1', ratings: { overall: i < 10 ? 4 : 5 } },
    };
    return { pair: pair(i, fields), votes: i < 10 ? [vote(i, { ...fields, fromRatings: true })] : [] };
  });
  expect(compareRelease(pairs).winRate).toBeCloseTo(0.625, 9);
});

test('names the systems that it found, and a judge that it did not', () => {
  const others = [{ pair: pair(1, { a: { system: 'v1' }, b: { system: 'V2' } }), votes: [] }];
  expect(() => compareRelease(others)).toThrow(
    'No pair sets "v2" against "v1". The pairs are of "V2", "v1".',
  );
  expect(() => compareRelease(simulateRelease(seededRandom(1), { pairs: 9 }), { judges: ['jugde'] })).toThrow(
    '"jugde"',
  );
});

describe('over many simulated releases', () => {
  test.each([
    ['a biased judge', { bias: 0.4 }],
    ['a judge on the few pairs that get the votes', { coverage: 0.3, voted: 'judged', votes: 60 }],
    ['votes drawn to where the judge likes the candidate', { voted: 'favoured' }],
    ['four like votes per request', { votesPerPair: 4, votes: 400 }],
  ])('the interval holds the truth with %s', (_, given) => {
    const { coverage, bias } = repeatRelease(300, 4, { pairs: 280, votes: 100, ...given });
    // Three standard errors either way; the benchmark has the runs for a tighter check.
    expect(coverage).toBeGreaterThan(0.912);
    expect(coverage).toBeLessThan(0.988);
    expect(Math.abs(bias)).toBeLessThan(0.01);
  });

  test('a judge that agrees 85% of the time saves over 40% of the votes', () => {
    const { width, alone } = repeatRelease(6, 5, { pairs: 5000 });
    expect((width / alone.width) ** 2).toBeLessThan(0.6);
  });

  test('the votes that it asks for settle it about four times in five', () => {
    const { verdict, winRate, votes, moreVotes } = once({ pairs: 1000, votes: 60, truth: 0.58 }, 4);
    expect(verdict).toBe('undecided');
    const { settled } = repeatRelease(100, 6, { pairs: 1000, votes: votes + moreVotes, truth: winRate });
    expect(settled).toBeGreaterThan(0.65);
    expect(settled).toBeLessThan(0.95);
  });

  test('warns only of votes that are no random sample', () => {
    expect(once({ voted: 'favoured' }).warnings).toEqual([expect.stringContaining('not a random sample')]);
    expect(once({}).warnings).toEqual([]);
  });
});
