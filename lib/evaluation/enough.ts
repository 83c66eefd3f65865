import type { Config } from '../../schemas/config/index.ts';

/** Fewer independent units than this cannot show how much they vary. */
export const MIN_REQUESTS = 5;

export function isEnough({ count, requests }: { count: number; requests: number }, config: Config): boolean {
  return count >= config.minVotes && requests >= MIN_REQUESTS;
}

/** Any two points lie on a line. */
export const MIN_SYSTEMS = 3;
