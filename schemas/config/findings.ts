import { z } from 'zod';

export const findingsSettings = {
  anchor: z.string().default('ref').describe('The system that win rates are measured against.'),
  segments: z
    .enum(['score', 'system'])
    .default('score')
    .describe(
      "How pairs split into `low`, `mid` and `high`: by predicted quality, or by their systems' win rates.",
    ),
  segmentTags: z.array(z.string()).default([]).describe('Tags whose values become further segments.'),
};
