// The detector: a two-sample likelihood-ratio scan. At each bucket boundary it compares what came after
// with all that came before, and it fires on the strongest split once that passes a threshold.

import type { Alarm, History } from './history.ts';
import {
  CHANCE,
  COUNT,
  errorOf,
  evidenceOfChange,
  FIELDS,
  meanOf,
  SQUARES,
  SUM,
  type Tally,
  varianceOf,
} from './tally.ts';

/** How a monitor is judged. */
export interface Rule {
  threshold: number;
  minDrop: number;
  /** The observations that a baseline needs. */
  leastBaseline: number;
  /** A window of fewer observations needs more evidence. */
  shortWindow: number;
  /** 1 if a fall from this baseline is bad, −1 if a rise is, and 0 if neither. */
  sideOf(baseline: Tally): number;
}

export interface Change {
  /** The first bucket after the change. */
  split: number;
  side: number;
  before: Tally;
  after: Tally;
  evidence: number;
}

export function errorsAboveChance(tally: Tally): number {
  return (meanOf(tally) - CHANCE) / errorOf(tally);
}

/**
 * Short windows are tested most often, so at one threshold they would raise most of the false alarms. A drop
 * that is large enough to show in one makes up for its penalty within a few dozen votes.
 */
function penalty(count: number, { shortWindow }: Rule): number {
  return 2 * Math.log(Math.max(1, shortWindow / count));
}

// A scan runs for every few requests, so it works in these and allocates only when it finds something.
const [before, after, total] = [0, 1, 2].map(() => new Float64Array(FIELDS));

function accumulate(into: Tally, sums: Float64Array, offset: number): void {
  into[COUNT] += sums[offset + COUNT];
  into[SUM] += sums[offset + SUM];
  into[SQUARES] += sums[offset + SQUARES];
}

/** The strongest change that passes the rule, among the splits from the bucket `first` to `last`. */
export function findChange(
  history: History,
  column: number,
  rule: Rule,
  first = 0,
  last = history.buckets.length - 1,
): Change | null {
  const { buckets } = history;
  const offset = column * FIELDS;
  total.set(history.monitors[column].base);
  for (const { sums } of buckets) accumulate(total, sums, offset);
  // Under half the threshold by the normal approximation, a split is not worth the exact calculation.
  const promising = rule.threshold * varianceOf(total);
  let best = { split: -1, side: 0, evidence: rule.threshold };
  after.fill(0);
  for (let split = buckets.length - 1; split >= first; split--) {
    accumulate(after, buckets[split].sums, offset);
    before[COUNT] = total[COUNT] - after[COUNT];
    before[SUM] = total[SUM] - after[SUM];
    if (before[COUNT] < rule.leastBaseline) break;
    const fall = meanOf(before) - meanOf(after);
    if (split > last || !(Math.abs(fall) >= rule.minDrop && fall * fall * after[COUNT] >= promising))
      continue;
    before[SQUARES] = total[SQUARES] - after[SQUARES];
    const side = rule.sideOf(before);
    const evidence = side * fall > 0 ? evidenceOfChange(before, after) - penalty(after[COUNT], rule) : 0;
    if (evidence > best.evidence) best = { split, side, evidence };
  }
  if (best.split < 0) return null;
  return { ...best, before: history.baseline(column, best.split), after: history.window(column, best.split) };
}

/**
 * Whether some window since the alarm is back near the baseline, and as surely above the fallen level
 * as an alarm must be below the baseline. A drop is largest just when it is noticed, so the fallen level
 * is taken at its upper bound; otherwise a lasting drop would close and open again.
 */
export function hasRecovered(history: History, column: number, alarm: Alarm, rule: Rule): boolean {
  const baseline = meanOf(alarm.before);
  const seen = alarm.side * (baseline - meanOf(alarm.after));
  const drop = Math.max(rule.minDrop, seen - 2.5 * errorOf(alarm.after));
  const near = rule.minDrop / 2 + 1.5 * errorOf(alarm.before);
  const variance = Math.max(varianceOf(alarm.before), varianceOf(alarm.after));
  after.fill(0);
  for (let b = history.buckets.length - 1; b >= 0 && history.buckets[b].from >= alarm.renewedAt; b--) {
    accumulate(after, history.buckets[b].sums, column * FIELDS);
    const left = alarm.side * (baseline - meanOf(after));
    const evidence = (after[COUNT] * (drop - left) ** 2) / (2 * variance);
    if (left < Math.min(near, drop / 2) && evidence > rule.threshold) return true;
  }
  return false;
}

/** The drop at which a window of `count` observations is as likely as not to fire. */
export function detectableDrop(baseline: Tally, count: number, rule: Rule): number {
  const variance = varianceOf(baseline) * (1 / baseline[COUNT] + 1 / count);
  return Math.min(
    1,
    Math.max(rule.minDrop, Math.sqrt(2 * (rule.threshold + penalty(count, rule)) * variance)),
  );
}
