import { expect, test } from 'vitest';
import { times, vote } from '../../support/evidence.ts';
import { find } from './find.ts';

test('versions are compared in their order, on the votes that both cover', () => {
  // Alone, `judge@9` would look the best: it also has 200 easy votes to itself.
  const votes = times(300, (i) => {
    const scores = i < 100 ? { 'judge@9': i < 60 ? 1 : -1, 'judge@10': i < 80 ? 1 : -1 } : { 'judge@9': 1 };
    const zeros = { judge: 0, 'judge@9': 0, 'judge@10': 0 };
    return vote(i, { a: { scores: { ...scores, ...(i < 3 && { judge: 1 }) } }, b: { scores: zeros } });
  });
  const { judgeVersions, judges } = find({ votes });
  expect(judgeVersions).toMatchObject([
    { older: 'judge', newer: 'judge@9', votes: 3, agreement: null },
    { older: 'judge@9', newer: 'judge@10', votes: 100 },
  ]);
  const { older, newer, gain } = judgeVersions[1].agreement;
  expect([older.value, newer.value, gain.value].map((value) => value.toFixed(6))).toEqual([
    '0.600000',
    '0.800000',
    '0.200000',
  ]);
  expect(gain.low).toBeGreaterThan(0.08);
  expect(judges['judge@10'].coverage.votes).toBeCloseTo(1 / 3, 12);
});

test("a judge's lean to length and position stands beside people's", () => {
  const votes = times(200, (i) => {
    const [long, short] = i % 2 ? ['a', 'b'] : ['b', 'a'];
    return vote(i, {
      [long]: { characters: 50, scores: { errors: 0 } },
      [short]: { characters: 10, scores: { errors: 1 } },
      choice: i < 120 ? long : short,
      verdicts: { arbiter: 'a' },
    });
  });
  const { errors, arbiter } = find({ votes }, { lowerIsBetter: ['errors'] }).judges;
  const near = (value) => ({ value: expect.closeTo(value, 9) });
  expect(errors).toMatchObject({ kind: 'score', lowerIsBetter: true });
  expect(errors.longer).toMatchObject({ votes: 200, judge: near(1), people: near(0.6), excess: near(0.4) });
  expect(errors.first).toMatchObject({ judge: near(0.5), excess: near(0) });
  expect(arbiter).toMatchObject({ kind: 'verdict', longer: { judge: near(0.5) } });
  expect(arbiter.first).toMatchObject({ judge: near(1), people: near(0.5) });
  expect(arbiter.first.excess.low).toBeGreaterThan(0.4);
});

test('a judge that often ties, and else sides with people, has no lean', () => {
  const votes = times(200, (i) => {
    const choice = i < 160 ? 'a' : 'b';
    return vote(i, {
      a: { characters: 50 },
      b: { characters: 10 },
      choice,
      verdicts: { arbiter: i % 4 ? 'tie' : choice },
    });
  });
  const { longer, first } = find({ votes }).judges.arbiter;
  for (const lean of [longer, first])
    expect(lean).toMatchObject({ votes: 50, excess: { value: expect.closeTo(0, 9) } });
});

test('votes made from ratings had no first position', () => {
  const votes = times(50, (i) =>
    vote(i, { fromRatings: true, a: { characters: 30 }, verdicts: { arbiter: 'a' } }),
  );
  expect(find({ votes }).judges.arbiter).toMatchObject({ first: null, longer: { votes: 50 } });
});

test('the first position is the one that each was shown', () => {
  const votes = times(60, (i) =>
    vote(i, { swapped: i < 45, verdicts: { arbiter: 'b' }, swappedVerdicts: new Set(['arbiter']) }),
  );
  const { judge, people } = find({ votes }).judges.arbiter.first;
  expect([judge.value, people.value]).toEqual([1, expect.closeTo(0.25, 9)]);
});
