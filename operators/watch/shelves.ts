import { deserialize, serialize } from 'node:v8';
import type { EntryRow } from '../../schemas/rows.ts';

const FORMAT = 1;

/** `durable` rows outlive the loss of the store; `local` ones are rebuilt from the topics. */
export type Keeping = 'local' | 'durable';

// The state is mostly typed arrays, maps and NaN, none of which JSON keeps.
function encode(value: unknown): string {
  return JSON.stringify({ format: FORMAT, v8: serialize(value).toString('base64') });
}

function decode<T>(text: string): T {
  return deserialize(Buffer.from(JSON.parse(text).v8, 'base64'));
}

/** A map that remembers which of its entries have changed, so that a batch writes only those. */
export class Shelf<T, Key extends string | number = string> {
  readonly #prefix: string;
  readonly #entries = new Map<Key, T>();
  readonly #stored = new Set<Key>();
  readonly #dirty = new Set<Key>();

  constructor(prefix: string, saved: ReadonlyMap<string, string>, order: (value: T) => number) {
    this.#prefix = prefix;
    const rows = [...saved].filter(([key]) => key.startsWith(prefix));
    const entries = rows.map(([key, text]): [Key, T] => [JSON.parse(key.slice(prefix.length)), decode(text)]);
    for (const [key, value] of entries.sort(([, a], [, b]) => order(a) - order(b))) {
      this.#entries.set(key, value);
      this.#stored.add(key);
    }
  }

  get entries(): ReadonlyMap<Key, T> {
    return this.#entries;
  }

  set(key: Key, value: T): void {
    this.#entries.set(key, value);
    this.#dirty.add(key);
  }

  /** Says that the entry was changed in place. */
  touch(key: Key): void {
    this.#dirty.add(key);
  }

  delete(key: Key): void {
    this.#entries.delete(key);
    if (this.#stored.has(key)) this.#dirty.add(key);
    else this.#dirty.delete(key);
  }

  drain(): EntryRow[] {
    const rows = [...this.#dirty].map((key): EntryRow => {
      const value = this.#entries.get(key);
      if (value === undefined) this.#stored.delete(key);
      else this.#stored.add(key);
      return { key: this.#prefix + JSON.stringify(key), value: value === undefined ? null : encode(value) };
    });
    this.#dirty.clear();
    return rows;
  }
}

/** All of watch's state, as rows for the retrainer's store. */
export class Shelves {
  #saved: ReadonlyMap<string, string>;
  readonly #drains: Record<Keeping, (() => EntryRow[])[]> = { local: [], durable: [] };

  constructor(saved: ReadonlyMap<string, string>) {
    this.#saved = saved;
  }

  /** Saved entries come back sorted by `order`, because a store keeps no order of insertion. */
  shelf<T, Key extends string | number = string>(
    keeping: Keeping,
    name: string,
    order: (value: T) => number = () => 0,
  ): Shelf<T, Key> {
    const shelf = new Shelf<T, Key>(`watch/${name}/`, this.#saved, order);
    this.#drains[keeping].push(() => shelf.drain());
    return shelf;
  }

  /** One small object that is changed in place, and written whenever it differs. */
  cell<T extends object>(keeping: Keeping, name: string, initial: T): T {
    const key = `watch/${name}`;
    const saved = this.#saved.get(key);
    const value = saved === undefined ? initial : decode<T>(saved);
    let written = saved;
    this.#drains[keeping].push((): EntryRow[] => {
      const before = written;
      written = encode(value);
      return written === before ? [] : [{ key, value: written }];
    });
    return value;
  }

  /** Lets go of the saved rows, once every part has taken its own. */
  seal(): void {
    this.#saved = new Map();
  }

  drain(keeping: Keeping): EntryRow[] {
    return this.#drains[keeping].flatMap((drain) => drain());
  }
}
