import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');
const DOCS = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const linksIn = (page) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\(([^):\s]+)\)/g)].map(([, link]) => link);

function anchorsIn(path) {
  const headings = [...readFileSync(path, 'utf8').matchAll(/^#+ (.+)$/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(['README.md', 'CHANGELOG.md', ...DOCS])('every link in %s leads somewhere', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(DOCS));
});
