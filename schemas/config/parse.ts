import { z } from 'zod';
import { PlumblineError } from '../errors/index.ts';
import { type Config, configSchema } from './index.ts';

/** Checks settings and fills in the defaults. */
export function parseConfig(settings: unknown = {}): Config {
  const result = configSchema.safeParse(settings);
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue): string[] =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${z.core.toDotPath([...issue.path, key])} is not a setting`)
      : [`${z.core.toDotPath(issue.path) || 'the config'}: ${issue.message}`],
  );
  throw new PlumblineError('bad-config', `${problems.join('; ')}.`);
}
