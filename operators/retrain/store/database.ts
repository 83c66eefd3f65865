import { mkdirSync, renameSync, rmSync, statfsSync, statSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Database as Lmdb, open, type RootDatabase } from 'lmdb';
import { hasErrorCode, messageOf, PlumblineError } from '../../../schemas/errors/index.ts';

export type Key = string | number | (string | number)[];

export interface Codec<T> {
  encode(value: T): Uint8Array;
  decode(bytes: Buffer): T;
}

/** Separates the parts of a key. Ids, requests and raters hold no control characters. */
export const PART = '\t';
const AFTER_PART = '\n';

/** Pages that LMDB has read stay mapped, and count as resident memory, until the file is reopened. */
const REMAP_AFTER_BYTES = 64_000_000;
const SMALLEST_TO_COMPACT = 1_000_000;

export class Table<K extends Key, T> {
  readonly #database: Database;
  readonly #name: string;
  readonly #codec: Codec<T>;

  constructor(database: Database, name: string, codec: Codec<T>) {
    this.#database = database;
    this.#name = name;
    this.#codec = codec;
  }

  get #table(): Lmdb<Buffer, Key> {
    return this.#database.handle(this.#name);
  }

  get(key: K): T | undefined {
    const bytes = this.#table.getBinary(key);
    return bytes && this.#codec.decode(bytes);
  }

  has(key: K): boolean {
    return this.#table.doesExist(key);
  }

  put(key: K, value: T): void {
    this.#table.putSync(key, this.#codec.encode(value) as Buffer);
  }

  remove(key: K): void {
    this.#table.removeSync(key);
  }

  /** Undecoded, from `start` up to but not including `end`. */
  raw(
    range: { start?: Key; end?: Key; limit?: number; reverse?: boolean } = {},
  ): Iterable<{ key: K; value: Buffer }> {
    return this.#table.getRange(range) as Iterable<{ key: K; value: Buffer }>;
  }

  *entries(range: Parameters<Table<K, T>['raw']>[0] = {}): Generator<[K, T]> {
    for (const { key, value } of this.raw(range)) yield [key, this.#codec.decode(value)];
  }

  keys(): K[] {
    return [...this.#table.getKeys()] as K[];
  }

  /** The entries whose key begins with these parts. */
  under(...parts: string[]): [K, T][] {
    const prefix = parts.join(PART);
    return [...this.entries({ start: prefix + PART, end: prefix + AFTER_PART })];
  }

  count(start: Key, end: Key): number {
    return this.#table.getKeysCount({ start, end });
  }
}

/** One LMDB file. Every write happens inside `transact`. */
export class Database {
  readonly #path: string;
  readonly #durable: boolean;
  readonly #names: string[] = [];
  #root: RootDatabase;
  #handles = new Map<string, Lmdb<Buffer, Key>>();
  /** The least that the process has had resident since the file was opened. */
  #resident = process.memoryUsage.rss();

  constructor(folder: string, durable: boolean) {
    this.#path = join(folder, 'store.mdb');
    this.#durable = durable;
    mkdirSync(folder, { recursive: true });
    this.#root = this.#open();
  }

  table<K extends Key, T>(name: string, codec: Codec<T>): Table<K, T> {
    this.#names.push(name);
    this.#attach(name);
    return new Table(this, name, codec);
  }

  handle(name: string): Lmdb<Buffer, Key> {
    return this.#handles.get(name) as Lmdb<Buffer, Key>;
  }

  /** All of the work's writes reach the disk, or none. Calls must not overlap. */
  async transact<T>(work: () => T | Promise<T>): Promise<T> {
    let result: T;
    try {
      result = await this.#root.transactionSync(work);
    } catch (cause) {
      // LMDB's errors carry the system's number; anything else is not about the disk.
      if (hasErrorCode(cause) || typeof (cause as { code?: unknown }).code !== 'number') throw cause;
      throw new PlumblineError('store-write', `Cannot write to ${this.#path}: ${messageOf(cause)}`, {
        cause,
      });
    }
    this.shedPages();
    return result;
  }

  /** Call it between transactions, with no iterator open. */
  shedPages(): void {
    const resident = process.memoryUsage.rss();
    if (resident > this.#resident + REMAP_AFTER_BYTES) this.#reopen();
    else this.#resident = Math.min(this.#resident, resident);
  }

  /** LMDB reuses free pages but never returns them, so a file that is mostly free is replaced by a copy. */
  async compact(): Promise<void> {
    const { size } = statSync(this.#path);
    let used = 0;
    for (const table of this.#handles.values()) {
      const stats = table.getStats() as Record<string, number>;
      used += stats.pageSize * (stats.treeBranchPageCount + stats.treeLeafPageCount + stats.overflowPages);
    }
    const { bavail, bsize } = statfsSync(this.#path);
    if (size < SMALLEST_TO_COMPACT || used * 3 > size || used * 2 > bavail * bsize) return;
    const copy = `${this.#path}.copy`;
    rmSync(copy, { force: true });
    await this.#root.backup(copy, true);
    const file = await openFile(copy, 'r+');
    await file.sync().finally(() => file.close());
    this.#reopen(() => renameSync(copy, this.#path));
  }

  close(): Promise<void> {
    return this.#root.close();
  }

  #open(): RootDatabase {
    return open({ path: this.#path, maxDbs: 32, noSync: !this.#durable, overlappingSync: false });
  }

  #attach(name: string): void {
    this.#handles.set(name, this.#root.openDB({ name, encoding: 'binary' }));
  }

  /** With no asynchronous write under way LMDB closes at once, so no reader sees the gap. */
  #reopen(whileClosed?: () => void): void {
    void this.#root.close();
    whileClosed?.();
    this.#root = this.#open();
    this.#handles = new Map();
    for (const name of this.#names) this.#attach(name);
    this.#resident = process.memoryUsage.rss();
  }
}
