import { keyOf, type Table } from './table.ts';

/** Makes a write, at once or later. */
export type RunWrite = (write: () => void) => void;

/** A table that is held whole in memory, in insertion order. A commit writes only the entries that changed. */
export class CachedTable<T, K extends string | number = string> {
  readonly #name: string;
  readonly #table: Table<string, T> | null;
  readonly #entries: Map<K, T>;
  readonly #changed = new Set<K>();

  /** With no `table` nothing is stored. Stored entries come back sorted by `order`. */
  constructor(name: string, table: Table<string, T> | null, order: (value: T) => number = () => 0) {
    this.#name = name;
    this.#table = table;
    const stored = (table?.under(name) ?? []).sort(([, a], [, b]) => order(a) - order(b));
    this.#entries = new Map(stored.map(([key, value]) => [JSON.parse(key.slice(name.length + 1)), value]));
  }

  get entries(): ReadonlyMap<K, T> {
    return this.#entries;
  }

  set(key: K, value: T): void {
    this.#entries.set(key, value);
    this.touch(key);
  }

  /** Says that the entry was changed in place. */
  touch(key: K): void {
    if (this.#table) this.#changed.add(key);
  }

  delete(key: K): void {
    if (this.#entries.delete(key)) this.touch(key);
  }

  flush(run: RunWrite): void {
    for (const key of this.#changed) {
      const [stored, value] = [keyOf(this.#name, JSON.stringify(key)), this.#entries.get(key)];
      const bytes = value === undefined ? null : this.#table?.codec.encode(value);
      run(() => this.#table?.write(stored, bytes ?? null));
    }
    this.#changed.clear();
  }
}
