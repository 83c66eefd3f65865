import type { CachedTable } from '../../lib/state/cached-table.ts';
import { type FrequentKeys, mostUsedFirst, noKeys, useKey } from '../../lib/statistics/frequent-keys.ts';
import type { StatefulContext } from '../operator.ts';

/** The most values of one tag, or languages, that are tracked. */
export const MOST_VALUES = 100;

export interface Origin {
  tags: ReadonlyMap<string, string>;
  language?: string;
}

const BUILT_IN = ['system', 'language'];

function dimensionOfTag(tag: string): string {
  return BUILT_IN.includes(tag) ? `tags.${tag}` : tag;
}

/** Something for each common slice. Every dimension has places of its own, so none can crowd out another. */
export class SliceTable<T> {
  readonly #limits: StatefulContext['config']['limits'];
  readonly #empty: () => T;
  readonly #tags: FrequentKeys<true>;
  /** Each value has the number of its slice, since a tag's value may be too long for a key. */
  readonly #dimensions: CachedTable<FrequentKeys<number>>;
  readonly #slices: CachedTable<T, number>;
  readonly #counter: { last: number };

  constructor({ state, config }: StatefulContext, empty: () => T) {
    this.#limits = config.limits;
    this.#empty = empty;
    this.#tags = state.value('slices/tags', noKeys());
    this.#dimensions = state.cachedTable('slices/dimension');
    this.#slices = state.cachedTable('slices/slice');
    this.#counter = state.value('slices/counter', { last: 0 });
  }

  /** Counts a text, and returns its slices to be changed in place. */
  admit({ tags, language }: Origin, system: string): T[] {
    // `other` and `unknown` come on top of the limit.
    const ids = [this.#use('system', system, this.#limits.systems + 2)];
    if (language) ids.push(this.#use('language', language, MOST_VALUES));
    const admission = {
      capacity: 2 * this.#limits.tags,
      create: (): true => true,
      evicted: (dimension: string): void => this.#removeDimension(dimension),
    };
    for (const [tag, value] of tags) {
      const dimension = dimensionOfTag(tag);
      // Slices become Prometheus labels, which raters must never be.
      if (tag !== 'rater' && useKey(this.#tags, dimension, admission))
        ids.push(this.#use(dimension, value, MOST_VALUES));
    }
    return this.#open(ids);
  }

  /** The slices that feedback belongs to, to be changed in place. */
  find({ tags, language }: Origin, systems: readonly string[]): T[] {
    return this.#open([
      ...[...new Set(systems)].map((system) => this.#idOf('system', system)),
      this.#idOf('language', language ?? ''),
      ...[...tags].map(([tag, value]) => this.#idOf(dimensionOfTag(tag), value)),
    ]);
  }

  /** Every slice, to be changed in place. */
  all(): T[] {
    return this.#open([...this.#slices.entries.keys()]);
  }

  removeSystem(system: string): void {
    const id = this.#idOf('system', system);
    if (id === undefined) return;
    this.#slices.delete(id);
    this.#dimensions.entries.get('system')?.entries.delete(system);
    this.#dimensions.touch('system');
  }

  /** Systems, languages, then the tags by name; within each, the busiest value first. */
  list(): [dimension: string, value: string, slice: T][] {
    return [...BUILT_IN, ...[...this.#tags.entries.keys()].sort()].flatMap((dimension) =>
      mostUsedFirst(this.#dimensions.entries.get(dimension) ?? noKeys<number>()).map(
        ([value, id]): [string, string, T] => [dimension, value, this.#slices.entries.get(id) as T],
      ),
    );
  }

  #idOf(dimension: string, value: string): number | undefined {
    return this.#dimensions.entries.get(dimension)?.entries.get(value)?.item;
  }

  #use(dimension: string, value: string, capacity: number): number | undefined {
    const values = this.#dimensions.entries.get(dimension) ?? noKeys();
    this.#dimensions.set(dimension, values);
    const create = (): number => {
      this.#slices.set(++this.#counter.last, this.#empty());
      return this.#counter.last;
    };
    return useKey(values, value, { capacity, create, evicted: (_, id) => this.#slices.delete(id) });
  }

  #removeDimension(dimension: string): void {
    for (const { item } of this.#dimensions.entries.get(dimension)?.entries.values() ?? [])
      this.#slices.delete(item);
    this.#dimensions.delete(dimension);
  }

  #open(ids: readonly (number | undefined)[]): T[] {
    const slices: T[] = [];
    for (const id of ids) {
      const slice = id === undefined ? undefined : this.#slices.entries.get(id);
      if (slice === undefined) continue;
      this.#slices.touch(id as number);
      slices.push(slice);
    }
    return slices;
  }
}
