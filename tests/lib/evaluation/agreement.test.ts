import { expect, test } from 'vitest';
import { times, vote } from '../../support/evidence.ts';
import { find } from './find.ts';

const higherA = { a: { overlap: 2 }, b: { overlap: 1 } };
const agreementOf = (votes, ...rest) => find({ votes }, ...rest).segments.all.agreement;

test('with no evidence, every segment says so and publishes no numbers', () => {
  const findings = find({});
  expect(Object.keys(findings.segments)).toEqual(['all', 'low', 'mid', 'high']);
  for (const segment of Object.values(findings.segments)) {
    expect(segment).toMatchObject({ votes: 0, agreement: null, tooFew: expect.stringContaining('Too few') });
  }
  expect(findings).toMatchObject({ systems: {}, winRateStudy: null, thumbs: { count: 0, rate: null } });
});

test('many votes on a few requests are too few', () => {
  expect(agreementOf(times(500, (i) => vote(i, { ...higherA, request: `r${i % 4}` })))).toBeNull();
});

test("a metric's own tie counts half; people's ties and targeted votes do not count", () => {
  const votes = [
    ...times(30, (i) => vote(i, higherA)),
    ...times(10, (i) => vote(30 + i, { ...higherA, choice: 'b' })),
    ...times(10, (i) => vote(40 + i, { a: { overlap: 1 }, b: { overlap: 1 } })),
    ...times(25, (i) => vote(50 + i, { ...higherA, choice: 'tie' })),
    ...times(25, (i) => vote(75 + i, { ...higherA, choice: 'b', targeted: true })),
  ];
  const { all } = find({ votes }).segments;
  expect(all).toMatchObject({ votes: 100, decisive: 50, tooFew: null });
  expect(all.agreement.overlap).toMatchObject({ value: expect.closeTo(0.7, 12), votes: 50 });
});

test('one request that holds most votes weighs as one', () => {
  const crowd = times(5000, (i) => vote(100 + i, { ...higherA, choice: 'b', request: 'viral' }));
  const { overlap } = agreementOf([...times(99, (i) => vote(i, higherA)), ...crowd]);
  expect(overlap).toMatchObject({ value: expect.closeTo(0.99, 12), votes: 5099, requests: 100 });
});

test('a vote says nothing of a metric that one side lacks, nor of reference metrics beside the reference', () => {
  const votes = times(100, (i) =>
    vote(i, {
      a: { rouge: 1, isReference: i >= 60, scores: { judge: 1, rare: 1 } },
      b: { rouge: 0.2, scores: i < 40 ? { judge: 0, ...(i < 5 && { rare: 0 }) } : {} },
    }),
  );
  const agreement = agreementOf(votes);
  expect(Object.keys(agreement)).toEqual(['characters', 'rouge_1', 'judge']);
  expect([agreement.rouge_1.votes, agreement.judge.votes]).toEqual([60, 40]);
});

test('lower-is-better scores, their versions, verdicts and odd names', () => {
  const scores = (value) =>
    JSON.parse(`{"errors":${value},"errors@2":${value},"judge":${value},"__proto__":${value}}`);
  const verdicts = { judge: 'a', arbiter: 'tie' };
  const votes = times(40, (i) => vote(i, { a: { scores: scores(0) }, b: { scores: scores(3) }, verdicts }));
  const values = Object.entries(agreementOf(votes, { lowerIsBetter: ['errors'] })).map(
    ([name, { value }]) => [name, value],
  );
  expect(values).toEqual([
    ['characters', 0.5],
    ['__proto__', 0],
    ['errors', 1],
    ['errors@2', 1],
    ['judge', 0],
    ['arbiter', 0.5],
    ['judge:verdict', 1],
  ]);
});

test('the scorer is judged out of fold, or else by the prediction made before the vote', () => {
  const votes = times(60, (i) => vote(i, { prediction: i < 50 ? 0.2 : Number.NaN }));
  const outOfFold = new Map(votes.slice(0, 40).map(({ id }) => [id, 0.9]));
  expect(agreementOf(votes, {}, { outOfFold }).scorer).toMatchObject({
    value: expect.closeTo(0.8, 12),
    votes: 50,
  });
});
