import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const CLI = join(import.meta.dirname, '../../dist/app/cli.js');

const scratchRoot = mkdtempSync(join(tmpdir(), 'plumbline-test-'));
afterAll(() => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new empty folder, removed when the test file ends. */
export function scratch() {
  return mkdtempSync(join(scratchRoot, 'case-'));
}

export function plumbline(args, { env = {}, cwd = undefined, input = '' } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/** Writes records, or raw lines, to a new file and returns its path. */
export function writeLines(records, name = 'records.jsonl') {
  const path = join(scratch(), name);
  const lines = records.map((record) => (typeof record === 'string' ? record : JSON.stringify(record)));
  writeFileSync(path, `${lines.join('\n')}\n`);
  return path;
}

export function readLines(path) {
  const lines = readFileSync(path, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}
