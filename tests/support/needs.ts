import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/**
 * For `describe.skipIf(lacks('a Kafka broker', present))`. A missing need is named and skipped,
 * except in CI, where it is a failure.
 */
export function lacks(need: string, present: boolean): boolean {
  if (present) return false;
  if (process.env.CI) throw new Error(`These tests need ${need}, and CI may not skip them.`);
  console.warn(`Skipping the tests that need ${need}.`);
  return true;
}

/** A file of the public, human-labelled data sets, which are not part of this repository. */
export function dataSet(name: string): string {
  return join(process.env.DATA_SETS ?? join(import.meta.dirname, '../../../shared/data'), name);
}

export function lacksData(name: string): boolean {
  return lacks(`the data set ${name}`, existsSync(dataSet(name)));
}

export function findProgram(name: string): string {
  return spawnSync('which', [name], { encoding: 'utf8' }).stdout.trim();
}

export function lacksProgram(name: string): boolean {
  return lacks(`the program ${name}`, findProgram(name) !== '');
}
