import { z } from 'zod';
import { section } from './types.ts';

/** `fetch` refuses an address with a password, in an error that quotes it. */
export const webAddress = z
  .url({ protocol: /^https?$/, error: 'expected an http(s) address' })
  .refine((address) => !/^\w+:\/*[^/?#]*@/.test(address), 'expected an address without a user or password');

export const webhookSettings = {
  webhook: section({
    url: webAddress
      .optional()
      .describe('Where `serve` posts each incident that opens, escalates or closes. It is never logged.'),
    format: z.enum(['json', 'slack']).optional().meta({
      description: 'The body of those posts.',
      shownDefault: '`slack` for hooks.slack.com, else `json`',
    }),
  }),
};
