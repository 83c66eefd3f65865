import { z } from 'zod';

export const modelSettings = {
  features: z
    .enum(['all', 'thesis'])
    .default('all')
    .describe(
      'What the model trains on: every metric and score, or only the 17 metrics of the ExplainSumm thesis.',
    ),
  model: z
    .string()
    .optional()
    .describe('A saved model.json that scores in place of the starter and the refits.'),
};
