import type { MetricId } from '../../../schemas/rows.ts';
import type { DefectCount } from '../../../schemas/verdict.ts';
import { defectsAmong } from '../../metrics/defects.ts';
import { columnWithRole } from '../../metrics/index.ts';
import { sumBy } from '../../statistics/aggregates.ts';
import { clearlyOutnumbers } from '../../statistics/sign-test.ts';
import type { CandidatePair } from '../candidate-pairs.ts';

export const MISSING = 'missing output';
export const EMPTY = 'empty text';

/** The chance that any defect ever fails a candidate that is as good as the anchor. The defects share it equally. */
const FALSE_FAILURES = 0.01;
/** With enough requests any rise is significant, so it must also exceed this share of them. */
const SMALLEST_RISE = 0.01;

/** What the gate needs beside the pairs. */
export interface GateInput {
  metrics: readonly MetricId[];
  /** The single outputs, paired or not. A comparison is not one: it says nothing of other systems. */
  outputs: { request: string; system: string | null }[];
}

/** For one request: 1 where a system has the defect, 0 where not, NaN where that is unknown. */
type Flags = readonly [candidate: number, anchor: number];

function missingFlags(
  pairs: readonly CandidatePair[],
  outputs: GateInput['outputs'],
  systems: readonly string[],
): Flags[] {
  const paired = pairs.map(({ request }) => request);
  const [candidate, anchor] = systems.map(
    (name) =>
      new Set([...paired, ...outputs.flatMap(({ request, system }) => (system === name ? request : []))]),
  );
  return [...new Set([...candidate, ...anchor])].map((id) => [
    Number(!candidate.has(id)),
    Number(!anchor.has(id)),
  ]);
}

/** Compares the systems' defects request by request, missing outputs first and empty texts second. `pairs` has one pair per request. */
export function countDefects(
  pairs: readonly CandidatePair[],
  { metrics, outputs }: GateInput,
  systems: readonly [candidate: string, anchor: string],
  margin: number,
): DefectCount[] {
  const flagsBy = (of: (values: ArrayLike<number>) => number): Flags[] =>
    pairs.map(({ values }): Flags => [of(values[0]), of(values[1])]).filter(([x, y]) => !Number.isNaN(x + y));
  const length = columnWithRole(metrics, 'length-control');
  const defects = [
    { name: MISSING, flags: missingFlags(pairs, outputs, systems) },
    { name: EMPTY, flags: flagsBy((values) => Number(values[length] === 0)) },
    ...defectsAmong(metrics).map(({ metric, of }) => ({ name: metric.name, flags: flagsBy(of) })),
  ];
  return defects.map(({ name, flags }): DefectCount => {
    const [candidate, anchor] = [0, 1].map((side) => sumBy(flags, (has) => has[side]));
    const both = sumBy(flags, ([x, y]) => x * y);
    const clearlyMore =
      (candidate - anchor) / flags.length > Math.max(SMALLEST_RISE, margin) &&
      clearlyOutnumbers(candidate - both, anchor - both, FALSE_FAILURES / defects.length);
    return { name, requests: flags.length, candidate, anchor, clearlyMore };
  });
}
