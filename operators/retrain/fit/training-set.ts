import type { Pair, Vote } from '../../../schemas/evidence.ts';
import { type Column, foldOf } from '../../model/model-file.ts';
import { inRange, type PairTable, tabulate } from '../../model/pair-table.ts';
import { type MetricSpace, USER_FAMILY } from '../../pair/spread.ts';

/** A pair with a decisive choice. */
export type Example = Pair & Pick<Vote, 'choice' | 'targeted'>;

export interface TrainingSet {
  examples: readonly Example[];
  space: MetricSpace;
  columns: Column[];
  table: PairTable;
  /** 1 where a was preferred. */
  labels: Uint8Array;
  weights: Float64Array;
  folds: Uint8Array;
}

/** Enough values for a median. */
const SAMPLE = 1000;

function median(values: number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/** At most `count` items, evenly spaced. */
export function thin<T>(items: readonly T[], count: number): readonly T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}

/** The metrics that tell the two texts of some pair apart, with their usual spreads and values. */
function describeColumns(
  examples: readonly Example[],
  space: MetricSpace,
  only: readonly string[] | null,
): Column[] {
  const spread = new Float64Array(space.names.length);
  const level = new Float64Array(space.names.length);
  const sizes = space.names.map((): number[] => []);
  const values = space.names.map((): number[] => []);
  // An even sample comes first; the other pairs only fill up the metrics that are seldom present.
  const stride = Math.ceil(examples.length / SAMPLE);
  for (let offset = 0; offset < stride; offset++) {
    for (let row = offset; row < examples.length; row += stride) {
      space.spread(examples[row], spread, level);
      for (let m = 0; m < spread.length; m++) {
        if (spread[m] && sizes[m].length < SAMPLE) sizes[m].push(inRange(Math.abs(spread[m])));
        if (!Number.isNaN(spread[m]) && values[m].length < 2 * SAMPLE) {
          values[m].push(level[m] + spread[m] / 2, level[m] - spread[m] / 2);
        }
      }
    }
  }
  return space.metrics.flatMap(({ name, version, family }, m): Column[] => {
    if (sizes[m].length === 0 || (only && !only.includes(name))) return [];
    const typical = family === USER_FAMILY ? null : median(values[m]);
    // For a normal spread, 1.5 median sizes are one standard deviation.
    return [{ name, version, family, scale: Math.max(1.5 * median(sizes[m]), 1e-30), typical }];
  });
}

/**
 * Votes on one request are not independent: n rated texts make n² / 2 votes, but tell about as much as
 * n would. So m votes of a request weigh √(2m) together.
 */
function requestWeights(examples: readonly Example[]): Float64Array {
  const counts = new Map<string, number>();
  for (const { request } of examples) counts.set(request, (counts.get(request) ?? 0) + 1);
  return Float64Array.from(examples, ({ request }) => Math.min(1, Math.sqrt(2 / (counts.get(request) ?? 1))));
}

/** `only` names the metrics to train on; null is all of them. */
export function trainingSet(
  examples: readonly Example[],
  space: MetricSpace,
  only: readonly string[] | null,
): TrainingSet {
  const columns = describeColumns(examples, space, only);
  return {
    examples,
    space,
    columns,
    table: tabulate(examples, space, columns),
    labels: Uint8Array.from(examples, ({ choice }) => (choice === 'a' ? 1 : 0)),
    weights: requestWeights(examples),
    folds: Uint8Array.from(examples, ({ request }) => foldOf(request)),
  };
}

export function rowsWhere(set: TrainingSet, test: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < set.table.rows; row++) if (test(row)) rows.push(row);
  return rows;
}

/** The log loss of one vote, in a form that cannot overflow. */
export function lossOf(margin: number, label: number): number {
  const against = label ? -margin : margin;
  return Math.max(against, 0) + Math.log(1 + Math.exp(-Math.abs(against)));
}
