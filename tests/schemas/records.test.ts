import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ALIASES } from '../../operators/clean/field-names.ts';
import { jsonSchemaOf, recordSchemas } from '../../schemas/records.ts';
import { read, saved } from '../app/read/reading.ts';
import { cleanOne } from '../operators/clean/cleaning.ts';

const page = readFileSync(new URL('../../docs/records.md', import.meta.url), 'utf8');
const examples = (language) =>
  [...page.matchAll(new RegExp(`\`{3}${language}\n(.*?)\`{3}`, 'gs'))].map(([, text]) => text);

describe('docs/records.md', () => {
  it('has examples that are accepted whole', async () => {
    const { rows, rejected, warnings } = await read(
      [...examples('jsonl'), ...examples('csv')].map((text) => saved(text)),
    );
    expect([rows.length, rejected, warnings]).toEqual([9, [], []]);
  });

  it('has a mapping that works', async () => {
    const answers = [1, 2].map((grade) => ({ content: `Text ${grade}`, grade }));
    const row = await cleanOne({ trace: { id: 't' }, answers, label: 'Right' }, parse(examples('yaml')[0]));
    expect(row).toMatchObject({
      id: 't',
      choice: 'b',
      b: { text: 'Text 2', scores: new Map([['judge', 2]]) },
    });
  });

  it('lists every other name of a field', () => {
    for (const [field, names] of Object.entries(ALIASES)) {
      if (names.length > 0) expect(page).toContain(`| \`${field}\` | \`${names.join('`, `')}\` |`);
    }
  });
});

it('has JSON Schemas that tell the three kinds apart and refuse bad values', () => {
  const ajv = new Ajv2020({ allowUnionTypes: true });
  const validators = Object.keys(recordSchemas).map((kind) => [kind, ajv.compile(jsonSchemaOf(kind))]);
  const kindsOf = (json) =>
    validators.flatMap(([kind, isValid]) => (isValid(JSON.parse(json)) ? kind : [])).join();
  const lines = examples('jsonl').join('').trim().split('\n');
  expect(lines.map(kindsOf)).toEqual(['comparison', 'output', ...Array(6).fill('feedback')]);
  expect(['{"text":"x","scores":{"j":"high"}}', '{"about":"x","choice":"c"}'].map(kindsOf)).toEqual(['', '']);
});
