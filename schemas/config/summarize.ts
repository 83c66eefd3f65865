import { z } from 'zod';

export const summarizeSettings = {
  baseline: z.string().optional().describe("Pairs each output with this method's summary of its source."),
};
