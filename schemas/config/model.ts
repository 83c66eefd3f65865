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
  search: z
    .strictObject({
      trials: z
        .int()
        .nonnegative()
        .default(40)
        .describe('The most hyperparameter settings that one search tries. 0 turns the search off.'),
      seconds: z.number().positive().optional().meta({
        description:
          'The time budget of one search. It is counted in work on a typical core, not by the clock, so results repeat.',
        shownDefault: '1 in `run`, 20 in `serve`',
      }),
    })
    .prefault({}),
};
