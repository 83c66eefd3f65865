import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { open } from 'lmdb';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';

const MAGIC = Buffer.from('dec0efbe', 'hex');
/** LMDB begins with two pages of metadata. */
const SMALLEST = 2 * 4096;
const READ_EVERY_PAGE = `
  const root = require(process.argv[1]).open({ path: process.argv[2], maxDbs: 32, overlappingSync: false });
  for (const name of [...root.getKeys()]) for (const _ of root.openDB({ name, encoding: 'binary' }).getRange());
  root.transactionSync(() => (root.putSync('probe', Buffer.alloc(1e6)), require(process.argv[1]).ABORT));`;

/** MDB_PAGE_NOTFOUND and MDB_CORRUPTED. */
const DAMAGE_CODES = [-30797, -30796];

/** An overwritten page shows only when LMDB reads it. Any other error is returned as it is. */
export function explainDamage(cause: unknown, store: string): unknown {
  if (!DAMAGE_CODES.includes(Object(cause).code)) return cause;
  return new PlumblineError('store-damaged', `${store} has a damaged page (${messageOf(cause)}).`, { cause });
}

/** LMDB maps its file into memory, so reading a page that is missing would end the process with SIGBUS. */
export function checkStoreFile(path: string): void {
  if (!existsSync(path)) return;
  const [file, header] = [openSync(path, 'r'), Buffer.alloc(32)];
  const { size } = fstatSync(file);
  readSync(file, header);
  closeSync(file);
  const damaged = (why: string): PlumblineError => new PlumblineError('store-damaged', `${path} ${why}.`);
  if (size === 0) throw damaged('is empty');
  if (size < SMALLEST || !header.includes(MAGIC)) throw damaged('is cut short, or is not a store');
  const root = open({ path, maxDbs: 32, overlappingSync: false });
  const { lastPageNumber, pageSize } = root.getStats() as Record<string, number>;
  void root.close();
  if (size > lastPageNumber * pageSize + pageSize - 1) return;
  // A sound file may end before pages that were never written. Only reading it all can tell, in a process that may die.
  const probe = spawnSync(process.execPath, [
    '-e',
    READ_EVERY_PAGE,
    createRequire(import.meta.url).resolve('lmdb'),
    path,
  ]);
  if (probe.status !== 0) throw damaged('is cut short');
}
