import { z } from 'zod';

export const featurizeSettings = {
  profile: z
    .enum(['standard', 'fast'])
    .default('standard')
    .describe(
      '`standard` adds the metrics of meaning, by MiniLM; `fast` needs no neural model and no download.',
    ),
};
