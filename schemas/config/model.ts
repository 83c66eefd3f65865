import { z } from 'zod';
import { section } from './types.ts';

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
  search: section({
    trials: z
      .int()
      .nonnegative()
      .default(40)
      .describe('The most hyperparameter settings that one search tries. 0 turns the search off.'),
    seconds: z.number().positive().optional().meta({
      description:
        'The time budget of one search. It is estimated from the work done, not read from the clock, so results are reproducible.',
      shownDefault: '1 in `run`, 20 in `serve`',
    }),
  }),
};
