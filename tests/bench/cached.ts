import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';

const FOLDER = join(import.meta.dirname, '../../.cache/accuracy');

/** Keeps a costly result on disk, under a hash of everything that it depends on. */
export async function cached<T>(inputs: unknown, compute: () => Promise<T>): Promise<T> {
  const path = join(FOLDER, createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 24));
  if (existsSync(path)) return deserialize(readFileSync(path));
  const result = await compute();
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path, serialize(result));
  return result;
}
