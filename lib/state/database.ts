import { renameSync, rmSync, statfsSync, statSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Database as Lmdb, open, type RootDatabase } from 'lmdb';
import { hasErrorCode, messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import { checkStoreFile, explainDamage } from './integrity.ts';

export type Key = string | number | (string | number)[];

/** Pages that LMDB has read stay mapped, and count as resident memory, until the file is reopened. */
const REMAP_AFTER_BYTES = 64_000_000;
const SMALLEST_TO_COMPACT = 1_000_000;

/** One LMDB file, which is created on first use. Every write happens inside `transact`. */
export class Database {
  readonly #path: string;
  readonly #durable: boolean;
  readonly #tables = new Map<string, Lmdb<Buffer, Key>>();
  #root: RootDatabase | undefined;
  /** A transaction or a copy is under way, so the file must stay open. */
  #busy = 0;
  /** The least that the process has had resident since the file was opened. */
  #resident = 0;

  /** With no `path`, no table can be opened. */
  constructor(path: string | null, durable: boolean) {
    this.#path = path ?? '';
    this.#durable = durable;
    if (durable) checkStoreFile(this.#path);
  }

  table(name: string): Lmdb<Buffer, Key> {
    let table = this.#tables.get(name);
    if (!table) {
      table = this.#open().openDB({ name, encoding: 'binary' });
      this.#tables.set(name, table);
    }
    return table;
  }

  /** All of the work's writes reach the disk, or none. Calls must not overlap. */
  async transact<T>(work: () => T | Promise<T>): Promise<T> {
    // A temporary store that only caches needs no file.
    if (!this.#durable && !this.#root) return work();
    this.#busy++;
    try {
      return await this.#open().transactionSync(work);
    } catch (error) {
      const cause = explainDamage(error, this.#path);
      // Tables that were opened in the failed transaction are no longer valid.
      this.#tables.clear();
      // LMDB's errors carry the system's number; anything else is not about the disk.
      if (hasErrorCode(cause) || typeof (cause as { code?: unknown }).code !== 'number') throw cause;
      throw new PlumblineError('store-write', `Cannot write to ${this.#path}: ${messageOf(cause)}`, {
        cause,
      });
    } finally {
      this.#busy--;
      this.unmapPages();
    }
  }

  /** Gives back the memory of pages that were read, if they have piled up. No iterator may be open. */
  unmapPages(): void {
    if (this.#busy > 0 || !this.#root) return;
    const resident = process.memoryUsage.rss();
    if (resident > this.#resident + REMAP_AFTER_BYTES) this.#reopen();
    else this.#resident = Math.min(this.#resident, resident);
  }

  /** LMDB reuses free pages but never returns them, so a file that is mostly free is replaced by a copy. */
  async compact(): Promise<void> {
    const root = this.#open();
    const { size } = statSync(this.#path);
    if (size < SMALLEST_TO_COMPACT || this.#busy > 0) return;
    let used = 0;
    for (const name of [...root.getKeys()]) {
      const stats = this.table(String(name)).getStats() as Record<string, number>;
      used += stats.pageSize * (stats.treeBranchPageCount + stats.treeLeafPageCount + stats.overflowPages);
    }
    const { bavail, bsize } = statfsSync(this.#path);
    if (used * 3 > size || used * 2 > bavail * bsize) return;
    const copy = `${this.#path}.copy`;
    rmSync(copy, { force: true });
    await this.#copy(copy);
    const file = await openFile(copy, 'r+');
    await file.sync().finally(() => file.close());
    if (this.#busy === 0) this.#reopen(() => renameSync(copy, this.#path));
    else rmSync(copy);
  }

  /** A compact copy of the last commit, under the same name. Transactions may go on meanwhile. */
  copyInto(folder: string): Promise<void> {
    return this.#copy(join(folder, basename(this.#path)));
  }

  async #copy(path: string): Promise<void> {
    this.#busy++;
    await this.#open()
      .backup(path, true)
      .finally(() => this.#busy--);
  }

  async close(): Promise<void> {
    await this.#root?.close();
  }

  #open(): RootDatabase {
    if (this.#path === '')
      throw new Error('This store has no file, and holds only cached tables and values.');
    if (!this.#root) {
      this.#root = open({ path: this.#path, maxDbs: 32, noSync: !this.#durable, overlappingSync: false });
      this.#resident = process.memoryUsage.rss();
    }
    return this.#root;
  }

  /** With no asynchronous write under way LMDB closes at once, so no reader sees the gap. */
  #reopen(whileClosed?: () => void): void {
    const names = [...this.#tables.keys()];
    void this.#root?.close();
    this.#root = undefined;
    this.#tables.clear();
    whileClosed?.();
    for (const name of names) this.table(name);
  }
}
