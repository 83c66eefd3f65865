import { expect, test } from 'vitest';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import { opinion, times, vote } from '../../support/evidence.ts';
import { find } from './find.ts';

const LONGER_A = { a: { characters: 30 }, b: { characters: 10 } };
const judged = (i, choice, pick, more = {}) =>
  vote(i, { ...LONGER_A, choice, verdicts: { judge: pick }, ...more });
const gradeOf = (votes, input = {}) => find({ votes }, {}, input).grades.votes.all.judge;
const change = (atVote, time = 0) => ({
  judge: { incident: 'agreement-1', atVote, time: new Date(time).toISOString() },
});

test('balanced agreement is the mean of where the longer and the shorter text won, without ties', () => {
  const votes = [
    ...times(100, (i) => judged(i, 'a', i < 90 ? 'a' : 'b')),
    ...times(20, (i) => judged(100 + i, 'b', i < 8 ? 'b' : 'a')),
    ...times(40, (i) => judged(120 + i, 'a', 'tie')),
    ...times(40, (i) => judged(160 + i, 'b', 'a', { targeted: true })),
  ];
  const near = (value) => expect.closeTo(value, 12);
  expect(gradeOf(votes)).toMatchObject({
    balanced: { value: near(0.65) },
    longerWon: near(0.9),
    shorterWon: near(0.4),
    ties: 0.25,
    votes: 160,
  });
});

test('there is no figure while the longer text wins every vote, unless others are of equal length', () => {
  const votes = times(100, (i) => judged(i, 'a', 'a'));
  expect(gradeOf(votes).balanced).toBeNull();
  const level = times(50, (i) => judged(100 + i, 'a', i < 30 ? 'a' : 'b', { a: {}, b: {} }));
  expect(gradeOf([...votes, ...level]).balanced.value).toBeCloseTo(0.6, 12);
});

test('noisy length stays at chance where people follow wide gaps in length closely', () => {
  const random = seededRandom(1);
  const votes = times(10_000, (i) => {
    const [a, b] = times(2, () => 100 + 200 * random()).map((characters) => ({
      characters,
      scores: { judge: characters + 40 * normal(random) },
    }));
    return vote(i, { a, b, choice: a.characters - b.characters + 60 * normal(random) > 0 ? 'a' : 'b' });
  });
  expect(find({ votes }).segments.all.agreement.judge.value).toBeGreaterThan(0.7);
  expect(Math.abs(gradeOf(votes).balanced.value - 0.5)).toBeLessThan(0.025);
});

test.each([
  [60, 1],
  [40, 4],
])('the interval covers the truth, on %i requests of %i votes', (requests, each) => {
  const random = seededRandom(requests);
  const covered = times(400, () => {
    // The judge is good on some requests and poor on the others: 70% in all.
    const skills = times(requests, () => (random() < 0.5 ? 0.95 : 0.45));
    const votes = times(requests * each, (i) => {
      const [choice, other] = random() < 0.67 ? 'ab' : 'ba';
      return judged(i, choice, random() < skills[i % requests] ? choice : other, {
        request: `r${i % requests}`,
      });
    });
    const { low, high } = gradeOf(votes).balanced;
    return low <= 0.7 && high >= 0.7;
  }).filter(Boolean);
  expect(covered.length / 400).toBeGreaterThan(0.925);
  expect(covered.length / 400).toBeLessThan(0.98);
});

test('only votes since the last change count, though thumbs came between them and older ones have left', () => {
  const votes = times(200, (i) => {
    const [choice, other] = i % 2 ? 'ab' : 'ba';
    return judged(i, choice, i < 120 ? choice : other, { arrival: 3 * (1000 + i) });
  });
  expect(gradeOf(votes, { changes: change(1120), atVote: 1200 })).toMatchObject({
    votes: 80,
    balanced: { value: 0 },
  });
  expect(gradeOf(votes, { changes: change(500), atVote: 1200 }).votes).toBe(200);
  expect(gradeOf(votes, { changes: change(1200), atVote: 1200 })).toMatchObject({ votes: 0, balanced: null });
});

test('against thumbs too, length earns nothing, and only those since the last change count', () => {
  const random = seededRandom(2);
  const opinions = times(3000, (i) => {
    const [characters, merit] = [200 + 40 * normal(random), normal(random)];
    const scores = {
      long: characters + 20 * normal(random),
      good: merit,
      judge: i < 2000 ? merit : random(),
    };
    return opinion(i, {
      time: i,
      text: { characters, scores },
      thumb: (characters - 200) / 40 + merit > 0 ? 'up' : 'down',
    });
  });
  const { thumbs, grades } = find({ opinions }, {}, { changes: change(0, 2000) });
  for (const name of ['long', 'judge']) {
    expect(thumbs.auc[name].low).toBeGreaterThan(0.65);
    expect(grades.thumbs[name].value).toBeLessThan(0.55);
  }
  expect(grades.thumbs.judge.count).toBe(1000);
  expect(grades.thumbs.good.low).toBeGreaterThan(0.75);
});
