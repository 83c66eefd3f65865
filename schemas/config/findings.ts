import { z } from 'zod';
import { count } from './types.ts';

export const findingsSettings = {
  anchor: z.string().default('ref').describe('The system that win rates are measured against.'),
  segments: z
    .enum(['score', 'system'])
    .default('score')
    .describe(
      "How pairs split into `low`, `mid` and `high`: by predicted quality, or by their systems' win rates.",
    ),
  segmentRequests: count
    .default(1000)
    .describe('The cut points of `score` segments are fixed once this many requests have votes.'),
  segmentTags: z.array(z.string()).default([]).describe('Tags whose values become further segments.'),
  segmentValues: count
    .default(10)
    .describe('The most values of one tag that get a segment; the rest share the segment `TAG=other`.'),
  minVotes: count
    .default(30)
    .describe('The fewest votes, thumbs or ratings from which an agreement, a rate or an AUC is published.'),
};
