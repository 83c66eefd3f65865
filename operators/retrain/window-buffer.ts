import type { Dated } from './windows.ts';

/** Gathers rows, and evicts those that are in no window whenever it is full. */
export class WindowBuffer<T extends Dated> {
  rows: T[] = [];
  readonly evicted: Dated[] = [];
  readonly #window: number;
  readonly #keep: (rows: T[]) => ReadonlySet<T>;
  #capacity: number;

  /** `keep` picks the rows that are in a window. Together those hold about `windows` × `window` rows. */
  constructor(window: number, windows: number, keep: (rows: T[]) => ReadonlySet<T>) {
    this.#window = window;
    this.#keep = keep;
    this.#capacity = (windows + 1) * window;
  }

  add(rows: readonly T[]): void {
    if (this.rows.length >= this.#capacity) this.evict();
    this.rows.push(...rows);
  }

  evict(): void {
    const kept = this.#keep(this.rows);
    for (const row of this.rows) if (!kept.has(row)) this.evicted.push({ id: row.id, time: row.time });
    this.rows = this.rows.filter((row) => kept.has(row));
    this.#capacity = Math.max(this.#capacity, this.rows.length + this.#window);
  }
}
