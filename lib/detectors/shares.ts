// Compares the SHAP shares of two refits.

import type { MetricId } from '../../schemas/rows.ts';
import type { ShareMove } from '../../schemas/summary/alerts.ts';
import type { Estimate } from '../../schemas/summary/findings.ts';
import type { Importance } from '../../schemas/summary/fit.ts';
import { USER_FAMILY } from '../metrics/metric-space.ts';
import { Z_95 } from '../statistics/interval.ts';
import type { StreamPosition } from './stream-position.ts';
import { CHANCE } from './tally.ts';

/** A share has moved when it differs by this much, and by this many of its standard errors. */
const MOVE = { least: 0.02, errors: 2 };
/** It has reversed when, in both refits, it has at least this share and this clear a direction. */
const REVERSAL = { share: 0.03, direction: 0.5 };

/** What one refit said of one segment, or of the thumbs. */
export interface Snapshot {
  position: StreamPosition;
  /** The votes or opinions in its window. */
  size: number;
  shap: Map<string, Importance>;
  families: Map<string, Importance>;
  /** Agreement with the votes, or AUC against the opinions. */
  agreement: Map<string, Estimate>;
}

/** How far a metric's agreement differs between two refits, in standard errors. */
export interface Shift {
  metric: string;
  errors: number;
  towardsChance: boolean;
}

export interface Move extends ShareMove {
  /** The metric's own shift, or those of the family's metrics. */
  shifts: Shift[];
}

function shiftOf(metric: string, before: Snapshot, after: Snapshot): Shift[] {
  const [was, is] = [before.agreement.get(metric), after.agreement.get(metric)];
  if (!was || !is) return [];
  const error = Math.hypot(was.high - was.low, is.high - is.low) / (2 * Z_95);
  const towardsChance = Math.abs(is.value - CHANCE) < Math.abs(was.value - CHANCE);
  return [{ metric, errors: Math.abs(is.value - was.value) / error || 0, towardsChance }];
}

export function shareMove(name: string, family: boolean, was: Importance, is: Importance): ShareMove {
  const isClear = ({ share, direction }: Importance): boolean =>
    share >= REVERSAL.share && Math.abs(direction) >= REVERSAL.direction;
  const reversed = isClear(was) && isClear(is) && was.direction * is.direction < 0;
  return { name, family, before: was.share, after: is.share, reversed };
}

export function sizeOf({ before, after, reversed }: ShareMove): number {
  return reversed ? before + after : Math.abs(after - before);
}

/** The metrics and then the families whose shares moved or reversed, the largest move first. */
export function movesBetween(before: Snapshot, after: Snapshot, builtIn: readonly MetricId[]): Move[] {
  const families = new Map(builtIn.map(({ name, family }) => [name, family]));
  const membersOf = (family: string): string[] =>
    [...after.shap.keys()].filter((metric) => (families.get(metric) ?? USER_FAMILY) === family);
  const among = (table: 'shap' | 'families'): Move[] =>
    [...after[table]]
      .flatMap(([name, is]): Move[] => {
        const was = before[table].get(name);
        if (!was) return [];
        const move = shareMove(name, table === 'families', was, is);
        const least = Math.max(MOVE.least, MOVE.errors * Math.hypot(was.error, is.error));
        if (!move.reversed && sizeOf(move) < least) return [];
        const metrics = move.family ? membersOf(name) : [name];
        return [{ ...move, shifts: metrics.flatMap((metric) => shiftOf(metric, before, after)) }];
      })
      .sort((a, b) => sizeOf(b) - sizeOf(a));
  return [...among('shap'), ...among('families')];
}

export function toShareMove({ shifts: _, ...move }: Move): ShareMove {
  return move;
}
