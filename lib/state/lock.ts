import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import koffi from 'koffi';
import { PlumblineError } from '../../schemas/errors/index.ts';

const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;

/** Takes the folder for this process, and returns the release. The system releases it too, even after kill -9. */
export function lockFolder(folder: string): () => void {
  const file = openSync(join(folder, 'in-use'), 'a');
  const flock = koffi.load(null).func('int flock(int, int)');
  if (flock(file, EXCLUSIVE_WITHOUT_WAITING) !== 0) {
    closeSync(file);
    throw new PlumblineError('store-in-use', `Another process is using ${folder}.`);
  }
  return () => closeSync(file);
}
