import type { TrafficOptions } from './traffic.ts';

/** Six days of every shape of record. On the fifth, the judge starts to reward wordiness. */
export const SCENARIO = {
  count: 6000,
  judgeFailsAt: 4400,
  step: 86_400,
  shapes: ['comparison', 'output', 'feedback', 'malformed'],
  moreJudges: true,
} as const satisfies TrafficOptions;
