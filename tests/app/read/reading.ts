import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { catchingDamage, readRecords } from '../../../app/read/index.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { cleanRows } from '../../operators/clean/cleaning.ts';
import { scratch } from '../../support/cli.ts';

export function saved(content, name = 'records') {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

/** Reads and cleans files. */
export async function read(paths, settings = {}) {
  const [rows, notices, damage] = [[], [], []];
  const hooks = { notice: (message) => notices.push(message) };
  const input = readRecords([paths].flat(), parseConfig(settings), hooks);
  for await (const batch of catchingDamage(input, ({ message }) => damage.push(message))) rows.push(...batch);
  return { rows, notices, damage, ...(await cleanRows(rows, settings)) };
}

export function jsonLines(records) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

export function hashes({ cleaned, feedback = [] }) {
  return [...cleaned, ...feedback].map(({ hash }) => hash);
}
