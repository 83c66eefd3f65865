import type { Pair } from '../../schemas/evidence.ts';
import { SCORER, UNKNOWN } from '../../schemas/names.ts';
import type { Choice, MetricId } from '../../schemas/rows.ts';
import { columnWithRole } from '../metrics/index.ts';

/** A pick is 1 for side a, 0 for side b, 0.5 for a tie, and NaN where there is none. */
export function pickOfChoice(choice: Choice | undefined): number {
  if (choice === undefined) return Number.NaN;
  return choice === 'tie' ? 0.5 : Number(choice === 'a');
}

export function pickOfSpread(spread: number): number {
  // Branchless, because the sign is unpredictable and this runs for every vote and metric.
  return Number.isNaN(spread) ? spread : (1 + Number(spread > 0) - Number(spread < 0)) / 2;
}

/** Restates a pick as for (1) or against (0) the side that `direction` picks; NaN if that picks neither. */
export function towards(pick: number, direction: number): number {
  if (direction === 1) return pick;
  return direction === 0 ? 1 - pick : Number.NaN;
}

/** The key of a pairwise judge: its name, unless a metric or score has that too. */
export function verdictKey(judge: string, taken: readonly string[]): string {
  return judge === SCORER || taken.includes(judge) ? `${judge}:verdict` : judge;
}

/** Makes the function that says how much longer a is than b: from −1 to 1, as a share of their characters together. */
export function lengthAdvantage(metrics: readonly MetricId[]): (pair: Pair) => number {
  const column = columnWithRole(metrics, 'length-control');
  return ({ a, b }) => (a.values[column] - b.values[column]) / (a.values[column] + b.values[column]) || 0;
}

export function systemsOf({ a, b }: Pair): [string, string] {
  return [a.system ?? UNKNOWN, b.system ?? UNKNOWN];
}

/** Whether the pair sets two different, named systems against each other. */
export function comparesTwoSystems({ a, b }: Pair): boolean {
  return a.system !== null && b.system !== null && a.system !== b.system;
}
