import { expect, test } from 'vitest';
import { samplePairs } from '../../../lib/evaluation/sample.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { parseSampleOptions } from '../../../schemas/sample.ts';
import { pair, times, vote } from '../../support/evidence.ts';

const config = parseConfig({ lowerIsBetter: ['errors'] });
const sample = (pairs, options) => samplePairs(pairs, config, parseSampleOptions(options));
const unvoted = (count, fields = (_) => ({})) =>
  times(count, (i) => ({ pair: pair(i, { prediction: (i + 0.5) / count, ...fields(i) }), votes: [] }));
const numberOf = ({ about }) => Number(about.slice(1));

test('half is random, and the rest is where the scorer is unsure or a judge contradicts it', () => {
  const pairs = unvoted(1000, (i) => ({ a: { scores: { errors: 0 } }, b: { scores: { errors: i % 2 } } }));
  const picked = sample(pairs, { n: 40 });
  const numbers = (reason) => picked.filter(({ why }) => why === reason).map(numberOf);
  expect(new Set(picked.map(numberOf)).size).toBe(40);
  expect(['random', 'unsure', 'judge-disagrees'].map((why) => numbers(why).length)).toEqual([20, 10, 10]);
  expect(picked.every(({ why, sampled }) => sampled === (why === 'random' ? 'random' : 'targeted'))).toBe(
    true,
  );
  expect(numbers('unsure').every((i) => Math.abs(i - 500) < 15)).toBe(true);
  expect(numbers('judge-disagrees').every((i) => i < 50 && i % 2 === 1)).toBe(true);
  expect(sample(pairs.toReversed(), { n: 40 }).filter(({ why }) => why === 'random')).toEqual(
    picked.filter(({ why }) => why === 'random'),
  );
  expect(sample(pairs, { n: 40, seed: 1 })).not.toEqual(picked);
});

test('round after round, the random share stays a fair sample, though targeting uses up the hard pairs', () => {
  const pairs = unvoted(2000);
  const drawn = [];
  const asked = new Set();
  for (let round = 0; round < 10; round++) {
    for (const picked of sample(pairs, { n: 160 })) {
      const i = numberOf(picked);
      if (round < 5) expect(asked.has(i)).toBe(false);
      asked.add(i);
      pairs[i].votes.push(vote(i, { targeted: picked.sampled === 'targeted' }));
      if (picked.sampled === 'random') drawn.push(i);
    }
  }
  expect(new Set(drawn).size).toBe(800);
  expect(drawn.filter((i) => Math.abs(i - 1000) < 400).length / 800).toBeCloseTo(0.4, 1);
});

test('every request is drawn once before any is drawn twice', () => {
  const pairs = unvoted(600, (i) => ({ request: i < 550 ? 'crowded' : `r${i}` }));
  expect(sample(pairs, { n: 51, random: 1 }).filter((picked) => numberOf(picked) < 550)).toHaveLength(1);
});

test('sides are shuffled, and each shown text carries the choice that picks it', () => {
  const comparisons = sample(unvoted(400), { n: 400 });
  expect(comparisons.filter(({ show }) => show[0].side === 'a').length / 400).toBeCloseTo(0.5, 1);
  for (const { about, show } of comparisons) {
    expect(show.map(({ id, side }) => `${id} ${side}`).sort()).toEqual([`${about} a`, `${about} b`]);
  }
  const outputs = sample(
    unvoted(400, (i) => ({ about: [`x${i}`, `y${i}`] })),
    { n: 400 },
  );
  expect(outputs.filter(({ about }) => about[0].startsWith('x')).length / 400).toBeCloseTo(0.5, 1);
  for (const { about, show } of outputs) {
    expect(show).toEqual([
      { id: about[0], side: 'a' },
      { id: about[1], side: 'b' },
    ]);
  }
});

test('pairs can be limited to a score or to systems, or list the texts that need a score', () => {
  const pairs = unvoted(30, (i) => ({
    about: [`x${i}`, `y${i}`],
    a: { system: 'v1', scores: i < 20 ? { judge: 1 } : {} },
    b: { system: i % 2 ? 'v2' : 'v3', scores: i < 10 ? { judge: 0 } : {} },
  }));
  const count = (options) => sample(pairs, { n: 99, ...options }).length;
  expect(
    [{ score: 'judge' }, { systems: 'v1,v2' }, { systems: 'v2, v3' }, { systems: 'v3' }, { pool: 7 }].map(
      count,
    ),
  ).toEqual([10, 15, 0, 15, 7]);
  const needed = sample(pairs, { n: 99, needs: 'judge' }).flatMap(({ needs }) => needs.map(({ id }) => id));
  expect(needed.sort()).toEqual([...times(10, (i) => `x${20 + i}`), ...times(20, (i) => `y${10 + i}`)]);
});

test.each([{ n: '0' }, { n: 'many' }, { n: '1.5' }, { random: '2' }, { count: '5' }])(
  'refuses %o',
  (options) => {
    expect(() => parseSampleOptions(options)).toThrow(Object.keys(options)[0]);
  },
);
