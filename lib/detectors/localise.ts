// Finds the slice that a change is confined to, and when it began there.
import type { Slice } from '../../schemas/summary/alerts.ts';
import { type Design, type Factor, indicatorOf } from './design.ts';

/** A stratum is named if its change exceeds the rest's by this many standard errors, and theirs is under this part of it. */
const CONFINED = { errors: 2.8, rest: 0.4 };
const FEWEST_BEFORE = 30;

export interface Location {
  slice: Slice;
  from: number;
}

interface Best {
  score: number;
  from: number;
}

/** For each level, the start from `earliest` on at which its rows are furthest to `side` of what was expected. */
function bestStarts(
  { codes, levels }: Pick<Factor, 'codes' | 'levels'>,
  within: Uint16Array,
  signed: Float64Array,
  earliest: number,
): Best[] {
  const [sums, counts, totals] = [0, 1, 2].map(() => new Float64Array(levels.length));
  const best = levels.map((): Best => ({ score: 0, from: earliest }));
  for (let row = 0; row < codes.length; row++) totals[codes[row]] += within[row];
  for (let row = codes.length - 1; row >= earliest; row--) {
    if (!within[row]) continue;
    const level = codes[row];
    sums[level] += signed[row];
    const past = totals[level] - ++counts[level];
    const score = (sums[level] * Math.abs(sums[level])) / (counts[level] * (1 + counts[level] / past));
    if (past >= FEWEST_BEFORE && counts[level] >= 10 && score > best[level].score)
      best[level] = { score, from: row };
  }
  return best;
}

function isConfined(inside: Uint16Array, within: Uint16Array, signed: Float64Array, from: number): boolean {
  const [counts, sums] = [
    [0, 0],
    [0, 0],
  ];
  let squares = 0;
  for (let row = from; row < signed.length; row++) {
    if (!within[row]) continue;
    counts[inside[row]]++;
    sums[inside[row]] += signed[row];
    squares += signed[row] ** 2;
  }
  const [rest, own] = [sums[0] / counts[0], sums[1] / counts[1]];
  const variance = (squares - rest * sums[0] - own * sums[1]) / (counts[0] + counts[1]);
  const error = Math.sqrt(variance * (1 / counts[0] + 1 / counts[1]));
  return counts[0] >= 10 && own - rest > CONFINED.errors * error && rest < CONFINED.rest * own;
}

/**
 * `signed` is each row's residual, positive in the direction of the change, which was noticed from about row `from`.
 * The slice is `outer`, narrowed by up to two of the `dimensions`.
 */
export function localise(
  design: Design,
  signed: Float64Array,
  from: number,
  outer: Slice,
  dimensions: readonly Factor[],
): Location {
  const earliest = Math.max(0, 2 * from - signed.length);
  const whole = { codes: new Uint16Array(signed.length), levels: [''] };
  let slice = outer;
  let [best] = bestStarts(whole, indicatorOf(design, slice), signed, earliest);
  if (best.score === 0) best.from = from;
  for (let depth = 0; depth < 2; depth++) {
    const within = indicatorOf(design, slice);
    const candidates = dimensions.flatMap((factor) =>
      bestStarts(factor, within, signed, earliest)
        .map((start, level) => ({ ...start, slice: { ...slice, [factor.name]: factor.levels[level] } }))
        .slice(1),
    );
    const [first] = candidates.sort((x, y) => y.score - x.score);
    if (
      !first ||
      first.score <= best.score ||
      !isConfined(indicatorOf(design, first.slice), within, signed, first.from)
    )
      break;
    [best, slice] = [first, first.slice];
  }
  return { slice, from: best.from };
}
