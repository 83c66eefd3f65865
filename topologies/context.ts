import { metricsFor } from '../lib/metrics/index.ts';
import type { Context, Log } from '../operators/operator.ts';
import type { Config } from '../schemas/config/index.ts';

export interface ContextOptions {
  replay: boolean;
  log: Log;
  now?: () => number;
}

export async function createContext(
  config: Config,
  { replay, log, now = Date.now }: ContextOptions,
): Promise<Context> {
  return { config, metrics: await metricsFor(config), replay, now, log };
}
