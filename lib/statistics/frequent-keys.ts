// The keys that a stream has used most of late, in bounded memory. It is plain data, so that it can be stored.

/** Applied once in `capacity` uses, which halves a weight in about twenty times as many. */
const DECAY = 0.966;

export interface FrequentKeys<T> {
  entries: Map<string, { weight: number; item: T }>;
  uses: number;
  /** New keys that found no room since the last eviction. */
  refused: number;
}

export interface Admission<T> {
  capacity: number;
  create(): T;
  evicted(key: string, item: T): void;
}

export function noKeys<T>(): FrequentKeys<T> {
  return { entries: new Map(), uses: 0, refused: 0 };
}

export function mostUsedFirst<T>({ entries }: FrequentKeys<T>): [string, T][] {
  return [...entries].sort(([, x], [, y]) => y.weight - x.weight).map(([key, { item }]) => [key, item]);
}

/**
 * Counts a use, and returns the key's item if it has a place. After `capacity` refusals the least used tenth is
 * evicted: so a key that has become common gets in, while keys that never repeat cost little.
 */
export function useKey<T>(keys: FrequentKeys<T>, key: string, admission: Admission<T>): T | undefined {
  const { entries } = keys;
  const { capacity } = admission;
  if (++keys.uses % capacity === 0) for (const entry of entries.values()) entry.weight *= DECAY;
  let entry = entries.get(key);
  if (entry === undefined) {
    if (entries.size >= capacity) {
      if (++keys.refused < capacity) return undefined;
      keys.refused = 0;
      for (const [rare, item] of mostUsedFirst(keys).slice(Math.floor(0.9 * capacity))) {
        entries.delete(rare);
        admission.evicted(rare, item);
      }
    }
    entry = { weight: 0, item: admission.create() };
    entries.set(key, entry);
  }
  entry.weight += 1;
  return entry.item;
}
