import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { EntryRow } from '../../schemas/rows.ts';
import type { Batches } from '../operator.ts';
import { STORE_FORMAT } from './store/codecs.ts';
import type { Table } from './store/database.ts';
import type { Store } from './store/store.ts';

type Compacted = 'state' | 'models';
const HEAD = 'head';

interface Head {
  format: number;
  /** Rises with each change, and so tells which of a store and a topic is ahead. */
  revision: number;
}

export function putEntries(table: Table<string, string>, entries: readonly EntryRow[]): void {
  for (const { key, value } of entries) {
    if (value === null) table.remove(key);
    else table.put(key, value);
  }
}

/** Entries that are written to the store and also published, so that they outlive the store. */
export class Journal {
  readonly #tables: Record<Compacted, Table<string, string>>;
  #unsent: Record<Compacted | 'alerts', EntryRow[]> = { state: [], models: [], alerts: [] };

  constructor(store: Store) {
    this.#tables = { state: store.durable, models: store.models };
  }

  read<T>(key: string, fallback: T): T {
    const json = this.#tables.state.get(key);
    return json === undefined ? fallback : JSON.parse(json);
  }

  /** Sets one key of `state`, if its value is new. */
  set(key: string, value: unknown): void {
    const json = JSON.stringify(value);
    if (json !== this.#tables.state.get(key)) this.write('state', [{ key, value: json }]);
  }

  write(topic: Compacted | 'alerts', entries: readonly EntryRow[]): void {
    if (topic !== 'alerts') putEntries(this.#tables[topic], entries);
    this.#unsent[topic] = this.#unsent[topic].concat(entries);
  }

  /** Ends a transaction, and returns what is to be published once it has committed. */
  seal(): Batches {
    if (this.#unsent.state.length > 0)
      this.set(HEAD, { format: STORE_FORMAT, revision: this.#revision() + 1 });
    const batches = toBatches(this.#unsent);
    this.#unsent = { state: [], models: [], alerts: [] };
    return batches;
  }

  /** Every entry, for topics that may have missed the last few. */
  whole(alerts: EntryRow[]): Batches {
    const all = (topic: Compacted): EntryRow[] =>
      [...this.#tables[topic].entries()].map(([key, value]) => ({ key, value }));
    return toBatches({ state: all('state'), models: all('models'), alerts });
  }

  /** Takes over the topics' entries if they are ahead of the store's, and says whether they were. */
  adopt(batches: Batches): boolean {
    const state = entryLayout.rows(batches.state);
    const head: Head | null = JSON.parse(state.findLast(({ key }) => key === HEAD)?.value ?? 'null');
    if (head === null || head.revision <= this.#revision()) return false;
    if (head.format > STORE_FORMAT) {
      throw new PlumblineError(
        'newer-format',
        `The state topic has format ${head.format}; this release reads ${STORE_FORMAT}.`,
      );
    }
    for (const table of Object.values(this.#tables)) for (const key of table.keys()) table.remove(key);
    putEntries(this.#tables.state, state);
    putEntries(this.#tables.models, entryLayout.rows(batches.models));
    return true;
  }

  #revision(): number {
    return this.read<Pick<Head, 'revision'>>(HEAD, { revision: 0 }).revision;
  }
}

function toBatches(entries: Record<string, EntryRow[]>): Batches {
  const filled = Object.entries(entries).filter(([, rows]) => rows.length > 0);
  return Object.fromEntries(filled.map(([topic, rows]) => [topic, entryLayout.batch(rows)]));
}
