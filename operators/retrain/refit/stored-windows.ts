import { setImmediate } from 'node:timers/promises';
import type { Store } from '../store/store.ts';

const WINDOWS = ['votes', 'opinions'] as const;
export type WindowName = (typeof WINDOWS)[number];

const ROWS_PER_CHUNK = 2000;

/** Rows end to end, as they are stored, so that handing them to a process costs almost nothing. */
export interface Chunk {
  window: WindowName;
  bytes: Uint8Array;
  lengths: number[];
}

export interface Dated {
  id: string;
  time: number;
}

/** What has left every window. */
export type Spent = Record<WindowName, Dated[]>;

/** Runs work on the store between two transactions. */
export type Turn = <T>(work: () => Promise<T>) => Promise<T>;

/**
 * Reads and trims the windows a chunk at a time. Under heavy load many windows' worth of votes arrive
 * during one refit, and taking them at once would hold up scoring and fill the memory.
 */
export class StoredWindows {
  readonly #store: Store;
  readonly #turn: Turn;

  constructor(store: Store, turn: Turn) {
    this.#store = store;
    this.#turn = turn;
  }

  /** Each window in the order of its ids. */
  async *chunks(): AsyncGenerator<Chunk> {
    for (const window of WINDOWS) {
      let start: string | undefined;
      do {
        const rows = await this.#turn(async () => {
          this.#store.database.shedPages();
          return [...this.#store[window].raw({ start, limit: ROWS_PER_CHUNK + 1 })];
        });
        start = rows[ROWS_PER_CHUNK]?.key;
        const values = rows.slice(0, ROWS_PER_CHUNK).map(({ value }) => value);
        yield { window, bytes: Buffer.concat(values), lengths: values.map(({ length }) => length) };
      } while (start !== undefined);
    }
  }

  async trim(spent: Spent): Promise<void> {
    for (const window of WINDOWS) {
      for (let at = 0; at < spent[window].length; at += ROWS_PER_CHUNK) {
        const remove = (): void => {
          const table = this.#store[window];
          for (const { id, time } of spent[window].slice(at, at + ROWS_PER_CHUNK)) {
            // One that was cast again during the refit is new again.
            if (table.get(id)?.time === time) table.remove(id);
          }
        };
        await this.#turn(() => this.#store.database.transact(remove));
        await setImmediate();
      }
    }
  }
}
