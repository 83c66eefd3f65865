// How each kind of monitor is judged.

import { type Pool, thresholdFor } from '../../lib/detectors/budget.ts';
import type { History, HistoryId } from '../../lib/detectors/history.ts';
import { errorsAboveChance, type Rule } from '../../lib/detectors/scan.ts';
import type { Tally } from '../../lib/detectors/tally.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Signal } from '../../schemas/summary/alerts.ts';
import type { Role } from './monitored-metrics.ts';

/** Bounds a scan's false alarms per observation, over e^−threshold. Simulated coins give 0.045 at most, before the penalty on short windows. */
const SCAN_RATE = 0.07;

/**
 * For the budget, ten thumbs or ratings count as a vote, and so do a hundred texts: they are that much more
 * plentiful. An observation of thumbs or ratings is a block of at least three.
 */
export const VOTES_PER_OBSERVATION: Record<Signal, number> = {
  votes: 1,
  thumbs: 0.3,
  ratings: 0.3,
  texts: 0.01,
};

const SIGNALS: Record<Signal, { leastBaseline: number; shortWindow: number }> = {
  votes: { leastBaseline: 100, shortWindow: 800 },
  thumbs: { leastBaseline: 30, shortWindow: 80 },
  ratings: { leastBaseline: 30, shortWindow: 80 },
  texts: { leastBaseline: 50, shortWindow: 80 },
};

/** A baseline is clearly on one side of chance at this many standard errors. */
const CLEAR_ERRORS = 3;

/** A score is meant to be above chance, so it is watched from below only when it is clearly there. */
const asScore = (baseline: Tally): number => (errorsAboveChance(baseline) < -CLEAR_ERRORS ? -1 : 1);

const SIDES: Record<Role, Rule['sideOf']> = {
  // People may well prefer less of a built-in metric; and one that is at chance has nothing to lose.
  'built-in': (baseline) => {
    const errors = errorsAboveChance(baseline);
    return Math.abs(errors) > CLEAR_ERRORS ? Math.sign(errors) : 0;
  },
  score: asScore,
  verdict: asScore,
  // A scorer that rises from below chance has learnt something.
  scorer: () => 1,
  quality: () => 1,
};

export function poolOf(
  { segment }: HistoryId,
  role: Role,
): Extract<Pool, 'primary' | 'secondary' | 'quality'> {
  if (role === 'quality') return 'quality';
  return role !== 'built-in' && segment === 'all' ? 'primary' : 'secondary';
}

/** The observations between two scans. The built-in metrics are many, and no delay target rests on them. */
export function strideOf(role: Role): number {
  return role === 'built-in' ? 64 : 16;
}

export function ruleFor(history: History, role: Role, monitorsInPool: number, config: Config): Rule {
  const { leastBaseline, shortWindow } = SIGNALS[history.id.signal];
  const votes = VOTES_PER_OBSERVATION[history.id.signal];
  const pool = poolOf(history.id, role);
  const exposure = { pool, monitors: monitorsInPool, votes, duration: history.pace, rate: SCAN_RATE };
  return {
    threshold: thresholdFor(exposure, config),
    minDrop: role === 'quality' ? config.watch.minQualityDrop : config.watch.minDrop,
    leastBaseline,
    shortWindow,
    sideOf: SIDES[role],
  };
}
