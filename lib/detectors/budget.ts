import type { Config } from '../../schemas/config/index.ts';

/**
 * `primary` is the agreement of the user's scores and our scorer in `all`, `secondary` that of every other history,
 * and `slices` the same per slice.
 */
export type Pool = 'primary' | 'secondary' | 'slices' | 'shift' | 'quality' | 'importance';

const SHARES: Record<Pool, number> = {
  primary: 0.5,
  secondary: 0.1,
  slices: 0.2,
  shift: 0.1,
  quality: 0.05,
  importance: 0.05,
};
const MONTH = 30 * 864e5;
/** Below this, the tail of the likelihood ratio is not yet exponential. */
const LEAST_THRESHOLD = 7;

/** One chance for a monitor to be wrong. */
export interface Exposure {
  pool: Pool;
  /** The monitors that share the pool. */
  monitors: number;
  /** The traffic that it stands for, in votes and in milliseconds; 0 where records have no times. */
  votes: number;
  duration: number;
  /** At a threshold of h it is wrong with a chance of at most `rate` × e^−h. */
  rate: number;
}

/** The log-likelihood ratio at which a monitor spends no more than its part of the one budget. */
export function thresholdFor({ pool, monitors, votes, duration, rate }: Exposure, { watch }: Config): number {
  const periods = watch.per === 'month' && duration > 0 ? duration / MONTH : votes / 1e6;
  const allowance = (watch.falseAlarms * SHARES[pool] * periods) / monitors;
  return Math.max(LEAST_THRESHOLD, Math.log(rate / allowance));
}
