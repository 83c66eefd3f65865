import { z } from 'zod';
import { count, duration, section } from './types.ts';

export const serveSettings = {
  serve: section({
    host: z
      .string()
      .min(1)
      .default('127.0.0.1')
      .describe('The address to listen on. Any but loopback needs `serve.token`.'),
    port: z.int().min(0).max(65_535).default(8080).describe('The port to listen on; 0 picks a free one.'),
    data: z.string().min(1).default('plumbline-data').describe('The folder for the store and the inbox.'),
    token: z
      .string()
      .regex(/^[!-~]+$/, { error: 'expected printable ASCII without spaces' })
      .optional()
      .describe('The secret that every request but the probes must carry. `send` and `admin` use it too.'),
    operators: z
      .array(z.string())
      .default([])
      .describe('With Kafka, the operators that this process runs. Empty: all.'),
    backlog: count
      .default(20_000)
      .describe('POSTs get 429 while this many accepted records wait to be processed.'),
    backlogBytes: count.default(128_000_000).describe('The same limit, in bytes.'),
    bodyRecords: count.default(250_000).describe('Records per HTTP body.'),
    shutdown: duration('25s').describe('How long a shutdown waits for work in progress.'),
    log: z.enum(['info', 'warn', 'error', 'silent']).default('info').describe('The lowest level to log.'),
  }),
};
