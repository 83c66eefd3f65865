import type { Summary } from '../summary/index.ts';
import { ALIGNMENT } from './alignment.ts';
import { COUNTS, OPERATORS } from './health.ts';
import type { Series } from './series.ts';
import { SYSTEMS } from './systems.ts';

/** Published by the process that runs the retrainer. */
export const FROM_SUMMARY: readonly Series<Summary>[] = [...ALIGNMENT, ...SYSTEMS, ...COUNTS];

/** Everything at /metrics. The docs' table is made from it, and the rules and dashboards are checked against it. */
export const CATALOGUE: readonly Omit<Series<never>, 'samples'>[] = [...FROM_SUMMARY, ...OPERATORS];
