import type { Tables } from '../../lib/state/state-store.ts';
import type { Context } from '../operator.ts';
import type { DropMonitors } from './drop-monitors.ts';
import type { Group, MonitoredMetrics } from './monitored-metrics.ts';
import type { Item } from './session-window.ts';

/** What the observers of votes, opinions and texts need to turn requests into observations. */
export interface ObserverParts {
  context: Context;
  tables: Tables;
  monitored: MonitoredMetrics;
  monitors: DropMonitors;
}

export function covers({ values }: Item, { offset, names }: Group): boolean {
  const end = Math.min(values.length, offset + names.length);
  for (let m = offset; m < end; m++) if (!Number.isNaN(values[m])) return true;
  return false;
}
