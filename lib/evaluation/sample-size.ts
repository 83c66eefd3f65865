import type { Config } from '../../schemas/config/index.ts';

/** The fewest requests from which a variance is estimated. */
export const MIN_REQUESTS = 5;

export function hasEnoughData(sample: { count: number; requests: number }, config: Config): boolean {
  return sample.count >= config.minVotes && sample.requests >= MIN_REQUESTS;
}

/** The fewest systems for a correlation: that of two is always 1 or −1. */
export const MIN_SYSTEMS = 3;
