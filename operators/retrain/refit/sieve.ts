import type { Dated } from './stored-windows.ts';

/** Gathers rows, and lets go of those that have left every window whenever too many have piled up. */
export class Sieve<T extends Dated> {
  rows: T[] = [];
  readonly spent: Dated[] = [];
  readonly #window: number;
  readonly #keep: (rows: T[]) => ReadonlySet<T>;
  #room: number;

  /** `keep` picks the rows that are in a window. Together those hold about `windows` × `window` rows. */
  constructor(window: number, windows: number, keep: (rows: T[]) => ReadonlySet<T>) {
    this.#window = window;
    this.#keep = keep;
    this.#room = (windows + 1) * window;
  }

  add(rows: readonly T[]): void {
    if (this.rows.length >= this.#room) this.sift();
    this.rows.push(...rows);
  }

  sift(): void {
    const kept = this.#keep(this.rows);
    for (const row of this.rows) if (!kept.has(row)) this.spent.push({ id: row.id, time: row.time });
    this.rows = this.rows.filter((row) => kept.has(row));
    this.#room = Math.max(this.#room, this.rows.length + this.#window);
  }
}
