import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const ROOT = join(import.meta.dirname, '../..');

export function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Fails when the part of a page between its `generated` marks is out of date; `npm run generate` mends it. */
export async function expectGenerated(page, content) {
  const path = join(ROOT, page);
  const marked = /(<!-- generated -->\n)[\s\S]*?(<!-- \/generated -->)/;
  const text = readFileSync(path, 'utf8');
  expect(text).toMatch(marked);
  await expect(text.replace(marked, (_, open, close) => `${open}${content}\n${close}`)).toMatchFileSnapshot(
    path,
  );
}
