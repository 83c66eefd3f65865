// One column of an observation log, laid out for regression.
import type { Slice } from '../../schemas/summary/alerts.ts';
import type { Page } from './observation-log.ts';
import type { StreamPosition } from './stream-position.ts';

/** A categorical variable: each row's level, and each level's name and number of rows. */
export interface Factor {
  name: string;
  codes: Uint16Array;
  levels: string[];
  counts: number[];
}

export interface Design {
  y: Float64Array;
  steps: Float64Array;
  times: Float64Array;
  clusters: Float64Array;
  factors: Factor[];
  positionOf(row: number): StreamPosition;
  /** Empty for a row that has been thinned or deleted. */
  idsOf(row: number): string[];
}

/** Strata with fewer rows share level 0, with the rows that are in none. */
const FEWEST_ROWS = 6;

export function factorOf(name: string, values: readonly string[]): Factor {
  const sizes = new Map<string, { count: number; code: number }>();
  const strata = values.map((value) => {
    const stratum = sizes.get(value) ?? { count: 0, code: 0 };
    if (stratum.count++ === 0) sizes.set(value, stratum);
    return stratum;
  });
  const factor = { name, codes: new Uint16Array(values.length), levels: [''], counts: [0] };
  for (const [value, stratum] of sizes) {
    if (value !== '' && stratum.count >= FEWEST_ROWS) stratum.code = factor.levels.push(value) - 1;
    factor.counts[stratum.code] = (factor.counts[stratum.code] ?? 0) + stratum.count;
  }
  for (let row = 0; row < strata.length; row++) factor.codes[row] = strata[row].code;
  return factor;
}

/** The rows that have a value in the column; without one, every row. */
export function designOf(pages: readonly Page[], column?: string): Design {
  const [owners, places]: [Page[], number[]] = [[], []];
  const valuesOf = (page: Page): number[] | undefined =>
    column === undefined ? page.steps : page.values.get(column);
  for (const page of pages) {
    const values = valuesOf(page) ?? [];
    for (let place = 0; place < values.length; place++)
      if (!Number.isNaN(values[place])) places[owners.push(page) - 1] = place;
  }
  function gather<T, Into extends { [row: number]: T }>(
    into: Into,
    columnOf: (page: Page) => readonly T[] | undefined,
    blank: T,
  ): Into {
    let values: readonly T[] | undefined;
    for (let row = 0; row < places.length; row++) {
      if (owners[row] !== owners[row - 1]) values = columnOf(owners[row]);
      into[row] = values?.[places[row]] ?? blank;
    }
    return into;
  }
  const numbers = (columnOf: (page: Page) => number[] | undefined): Float64Array =>
    gather(new Float64Array(places.length), columnOf, 0);
  const dimensions = [...new Set(pages.flatMap(({ strata }) => [...strata.keys()]))].sort();
  return {
    y: numbers(valuesOf),
    steps: numbers(({ steps }) => steps),
    times: numbers(({ times }) => times),
    clusters: numbers(({ clusters }) => clusters),
    factors: dimensions.map((name) =>
      factorOf(
        name,
        gather(new Array<string>(places.length), ({ strata }) => strata.get(name), ''),
      ),
    ),
    positionOf(row): StreamPosition {
      const [{ steps, times, votes }, place] = [owners[row], places[row]];
      return { step: steps[place], time: times[place], atVote: votes[place] };
    },
    idsOf: (row) => owners[row].ids[places[row]]?.split('\t').filter(Boolean) ?? [],
  };
}

/** The first row at or after the step. */
export function rowAt({ steps }: Design, step: number): number {
  return steps.findLastIndex((other) => other < step) + 1;
}

/** 1 for each row of the slice from row `from` up to `to`. */
export function indicatorOf({ y, factors }: Design, slice: Slice, from = 0, to = y.length): Uint16Array {
  const indicator = new Uint16Array(y.length).fill(1, from, to);
  for (const [name, value] of Object.entries(slice)) {
    const factor = factors.find((one) => one.name === name);
    const code = factor?.levels.indexOf(value) ?? -1;
    for (let row = from; row < to; row++) if (factor?.codes[row] !== code) indicator[row] = 0;
  }
  return indicator;
}

/** How many of the rows with a 1 are at each level of the factor. */
export function countsWithin({ codes, levels }: Factor, indicator: Uint16Array): number[] {
  const counts = levels.map(() => 0);
  for (let row = 0; row < codes.length; row++) counts[codes[row]] += indicator[row];
  return counts;
}
