import { expect, it } from 'vitest';
import { figuresOf } from '../../../../lib/preference-model/fit/figures.ts';

const outcome = (p, label, longerBy, i) => ({
  request: `r${i}`,
  margin: Math.log(p / (1 - p)),
  label,
  longerBy,
});

it('gives the figures of an example worked by hand', () => {
  const rows = [
    [0.9, 1, 5],
    [0.8, 0, 5],
    [0.7, 1, 0],
    [0.4, 1, -5],
    [0.25, 1, 5],
  ];
  const figures = figuresOf(rows.map((row, i) => outcome(...row, i)));
  expect(figures.accuracy).toBe(0.4);
  expect(figures.precision).toBeCloseTo(2 / 3);
  expect(figures.recall).toBe(0.5);
  expect(figures.f1).toBeCloseTo(4 / 7);
  expect(figures.longerWins).toBe(0.5);
  expect(figures.logLoss).toBeCloseTo(-Math.log(0.9 * 0.2 * 0.7 * 0.4 * 0.25) / 5);
  // Of the four votes for a, only the first ranks above the vote for b.
  expect(figures.auc).toBe(0.25);
});

it('measures calibration as the gap between confidence and accuracy', () => {
  const rightThreeInFour = (p) => Array.from({ length: 400 }, (_, i) => outcome(p, Number(i % 4 > 0), 0, i));
  expect(figuresOf(rightThreeInFour(0.75)).calibrationError).toBeCloseTo(0, 9);
  expect(figuresOf(rightThreeInFour(0.95)).calibrationError).toBeCloseTo(0.2, 9);
});
