import { createHash } from 'node:crypto';
import { type Cusum, newCusum, updateCusum } from '../../lib/detectors/cusum.ts';
import { type Observation, ObservationLog, type Page } from '../../lib/detectors/observation-log.ts';
import type { CachedTable } from '../../lib/state/cached-table.ts';
import type { Slice } from '../../schemas/summary/alerts.ts';
import type { Figure } from './figures.ts';
import { canNameSlice, isTag } from './strata.ts';

/** Bounds the state, whatever the tags and raters are. */
const MOST = { dimensions: 24, values: 200 };
/** In a full dimension one in this many unknown values replaces the longest unseen. Frequent values soon get in. */
const ADMISSION = 16;
/** A tag that has been unseen for this many steps gives its place to a new one. */
const UNUSED = 1000;

/** One value of one dimension, or with both empty all the traffic. */
export interface Stratum {
  stream: string;
  dimension: string;
  value: string;
  /** Its observations, and the step of the last. */
  count: number;
  step: number;
  /** By column. */
  cusums: Map<string, Cusum>;
}

export interface StreamTables {
  pages: CachedTable<Page>;
  strata: CachedTable<Stratum>;
}

/** A figure seems to have moved in a stratum. */
export interface Suspicion {
  figure: Figure;
  slice: Slice;
  side: number;
  cusum: Cusum;
}

const keyOf = ({ stream, dimension, value }: Stratum): string =>
  `${stream}\t${dimension}\t${value.length > 64 ? hashed(value) : value}`;
const hashed = (value: string): string => createHash('sha256').update(value).digest('base64url');

/** Figures that are observed together: a log of their values, and a cumulative sum for each stratum. */
export class FigureStream {
  readonly name: string;
  readonly figures: readonly Figure[];
  readonly log: ObservationLog;
  readonly #columns: readonly string[];
  readonly #table: CachedTable<Stratum>;
  readonly #strata = new Map<string, Map<string, { stratum: Stratum; key: string }>>();

  constructor(name: string, figures: readonly Figure[], tables: StreamTables) {
    this.name = name;
    this.figures = figures;
    this.log = new ObservationLog(name, tables.pages);
    this.#columns = figures.map(({ column }) => column);
    this.#table = tables.strata;
    for (const stratum of tables.strata.entries.values()) if (stratum.stream === name) this.#index(stratum);
  }

  /** The dimensions that have slices, and all the traffic as one more. */
  get scopes(): number {
    let scopes = 1;
    for (const [dimension, values] of this.#strata) scopes += +(values.size > 1 && canNameSlice(dimension));
    return scopes;
  }

  countOf(dimension: string, value: string): number {
    return this.#strata.get(dimension)?.get(value)?.stratum.count ?? 0;
  }

  /** `level` is the evidence at which a sum gives rise to a suspicion. */
  add(observation: Observation, values: ArrayLike<number>, level: number): Suspicion[] {
    const { step } = observation.position;
    const suspicions: Suspicion[] = [];
    const strata = new Map<string, string>();
    const update = (dimension: string, given: string): void => {
      const stratum = this.#stratum(dimension, given, step);
      if (!stratum) return;
      if (dimension !== '') strata.set(dimension, stratum.value);
      if (!canNameSlice(dimension)) return;
      for (let f = 0; f < this.figures.length; f++) {
        const figure = this.figures[f];
        if (figure.sides.length === 0 || Number.isNaN(values[f])) continue;
        let cusum = stratum.cusums.get(figure.column);
        if (!cusum) {
          cusum = newCusum();
          stratum.cusums.set(figure.column, cusum);
        }
        const side = updateCusum(cusum, values[f], step, figure, level);
        // The only value of a dimension says nothing that all the traffic does not.
        if (side !== 0 && (dimension === '' || stratum.count < this.log.count))
          suspicions.push({ figure, slice: dimension === '' ? {} : { [dimension]: given }, side, cusum });
      }
    };
    update('', '');
    for (const [dimension, value] of observation.strata) update(dimension, value);
    this.log.add({ ...observation, strata }, this.#columns, values);
    return suspicions;
  }

  clear(): void {
    this.log.clear();
    for (const values of this.#strata.values())
      for (const { key } of values.values()) this.#table.delete(key);
  }

  #index(stratum: Stratum): { stratum: Stratum; key: string } {
    const entry = { stratum, key: keyOf(stratum) };
    this.#strata.set(
      stratum.dimension,
      (this.#strata.get(stratum.dimension) ?? new Map()).set(stratum.value, entry),
    );
    return entry;
  }

  /** Returns whether it made room for another dimension. */
  #dropUnusedTag(step: number): boolean {
    if (this.log.count % ADMISSION !== 0) return false;
    for (const [dimension, values] of this.#strata) {
      if (dimension === '' || !isTag(dimension)) continue;
      const entries = [...values.values()];
      if (entries.some(({ stratum }) => stratum.step > step - UNUSED)) continue;
      for (const { key } of entries) this.#table.delete(key);
      return this.#strata.delete(dimension);
    }
    return false;
  }

  /** Counts an observation in the stratum, unless there is no room for it. */
  #stratum(dimension: string, value: string, step: number): Stratum | null {
    const values = this.#strata.get(dimension);
    let entry = values?.get(value);
    if (!entry) {
      if (!values && this.#strata.size >= MOST.dimensions && isTag(dimension) && !this.#dropUnusedTag(step))
        return null;
      if (values && values.size >= MOST.values) {
        if (this.log.count % ADMISSION !== 0) return null;
        const unseen = [...values.values()].reduce((x, y) => (y.stratum.step < x.stratum.step ? y : x));
        values.delete(unseen.stratum.value);
        this.#table.delete(unseen.key);
      }
      entry = this.#index({ stream: this.name, dimension, value, count: 0, step, cusums: new Map() });
      this.#table.set(entry.key, entry.stratum);
    }
    entry.stratum.count++;
    entry.stratum.step = step;
    this.#table.touch(entry.key);
    return entry.stratum;
  }
}
