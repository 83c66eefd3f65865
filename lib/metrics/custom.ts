import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import { RESERVED_NAMES } from '../../schemas/names.ts';
import type { Prompt } from '../../schemas/rows.ts';
import { NEEDS, type Need } from './needs.ts';

/** A text, and everything that its record gave to measure it against. */
export interface MetricInput extends Omit<Prompt, 'isLanguageKnown'> {
  text: string;
}

/** A metric of the user's own. It is treated exactly like a built-in one. */
export interface CustomMetric {
  /** Small letters, digits and underscores, starting with a letter. */
  name: string;
  description?: string;
  /** Metrics of one family share their importance in reports. Default `custom`. */
  family?: string;
  /** Change it whenever the definition changes, so that old and new values are never mixed. Default 1. */
  version?: string | number;
  /**
   * Without one of these the metric is missing, and `measure` is not called. Only a metric that lists
   * `references` is given them: that is how it is known to be unfair to a text that is the reference.
   */
  needs?: readonly Need[];
  /** Null, or any number that is not finite, means missing. */
  measure(input: MetricInput): number | null | Promise<number | null>;
}

const NAME = /^[a-z][a-z0-9_]{0,63}$/;

function problemWith(
  metric: Partial<CustomMetric> | undefined,
  taken: ReadonlySet<string>,
): string | undefined {
  if (typeof metric?.measure !== 'function') return 'needs a `measure` function';
  if (typeof metric.name !== 'string' || !NAME.test(metric.name)) {
    return 'needs a `name` of up to 64 small letters, digits and underscores';
  }
  if (taken.has(metric.name)) return 'has a name that is already in use';
  const { needs = [], family = '', description = '' } = metric;
  if (!Array.isArray(needs) || !needs.every((need) => NEEDS.includes(need))) {
    return `has \`needs\` that are not a list from: ${NEEDS.join(', ')}`;
  }
  if (typeof family !== 'string' || typeof description !== 'string') {
    return 'has a `family` or `description` that is not a string';
  }
  return undefined;
}

async function importMetrics(path: string): Promise<CustomMetric[]> {
  try {
    const exported = (await import(pathToFileURL(resolve(path)).href)).default;
    if (exported === undefined) throw new Error('it has no default export');
    return [exported].flat();
  } catch (cause) {
    throw new PlumblineError('bad-metric', `Cannot load metrics from ${path}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** The metrics that the modules export, then those given directly, all checked. */
export async function loadCustomMetrics(
  paths: readonly string[],
  given: readonly CustomMetric[],
  builtIn: readonly string[],
): Promise<CustomMetric[]> {
  const metrics = [...(await Promise.all(paths.map(importMetrics))).flat(), ...given];
  const taken = new Set([...builtIn, ...RESERVED_NAMES]);
  for (const [index, metric] of metrics.entries()) {
    const fault = problemWith(metric, taken);
    if (fault) throw new PlumblineError('bad-metric', `Custom metric ${metric?.name ?? index + 1} ${fault}.`);
    taken.add(metric.name);
  }
  return metrics;
}
