import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '../../../lib/statistics/aggregates.ts';
import { hash32 } from '../../../lib/statistics/hash.ts';
import { countWords } from '../../../lib/summarizers/postprocess/budget.ts';
import { vocabularyFor } from '../../../lib/text/vocabulary.ts';
import { promptOf } from '../../support/baselines.ts';
import { dataSet } from '../../support/needs.ts';

const scratch = mkdtempSync(join(tmpdir(), 'plumbline-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function saveJson(name, value) {
  writeFileSync(join(scratch, name), JSON.stringify(value));
  return join(scratch, name);
}

/** The first record of each request. */
export function readSet(name) {
  const lines = readFileSync(dataSet(name), 'utf8').trim().split('\n');
  const records = lines.map((line) => JSON.parse(line));
  return [...groupBy(records, ({ id, request }) => request ?? id).values()].map(([first]) => first);
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const wordsIn = (text) => countWords(text, vocabularyFor('en'));

/** A case is one prompt; `source` numbers its source. The budget is the set's mean reference length. */
export function loadSet(name) {
  const cases = readSet(`${name}.jsonl`).flatMap((record, source) =>
    (record.queries ?? [record]).map(({ query = null, references }) => ({
      source,
      prompt: promptOf(record.source, { query, references }),
    })),
  );
  const words = Math.round(mean(cases.flatMap(({ prompt }) => prompt.references.map(wordsIn))));
  return { name, cases, words };
}

/** A fixed, arbitrary choice of so many cases. */
export function subset(cases, count) {
  const key = ({ source, prompt }) => hash32(`${source} ${prompt.query}`);
  return cases.toSorted((a, b) => key(a) - key(b)).slice(0, count);
}

export function printTable(head, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  console.log([line(head), line(head.map(() => '---')), ...rows.map(line), ''].join('\n'));
}
