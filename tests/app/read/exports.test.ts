// The files in fixtures/exports/ were written by promptfoo 0.126 and Label Studio 1.23, on made-up texts and votes.
// The Langfuse rows here have the fields that its source code exports.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { jsonLines, read, saved } from './reading.ts';

const exported = (name) => read(join(import.meta.dirname, '../../fixtures/exports', name));
const FOG = 'Fog closed the harbour. The ferry stayed in port.';
const judgments = ({ cleaned, feedback }, of) =>
  [...cleaned, ...feedback]
    .filter(of)
    .map((row) => `${row.about ?? row.id} ${row.rater} ${of(row)}`)
    .sort();

describe('Label Studio', () => {
  it.each(['json', 'min.json', 'csv'])('gives every pairwise vote in %s', async (format) => {
    const result = await exported(`label-studio-pairs.${format}`);
    expect(judgments(result, ({ choice }) => choice)).toEqual(['1 1 a', '1 2 b', '2 1 b']);
    expect(result.cleaned[0]).toMatchObject({ prompt: { source: [FOG] }, b: { text: 'It rained.' } });
    expect([result.cleaned.length, result.rejected, result.warnings]).toEqual([2, [], []]);
  });

  it.each(['json', 'csv'])('gives every rating and thumb in %s', async (format) => {
    const result = await exported(`label-studio-ratings.${format}`);
    expect(judgments(result, ({ a }) => a.ratings.get('fluency'))).toEqual(['3 1 5', '3 2 4', '4 1 2']);
    expect(judgments(result, ({ thumb }) => thumb)).toEqual(['3 1 up', '3 2 up', '4 1 down']);
    expect(result.cleaned[0]).toMatchObject({
      prompt: { source: [FOG] },
      a: { text: 'Fog shut the harbour.', system: 'v1' },
    });
  });
});

it("reads promptfoo's results: a request per test, and a system per provider and prompt", async () => {
  const { cleaned, rejected } = await exported('promptfoo.json');
  expect(cleaned[2]).toMatchObject({
    prompt: { source: [`${FOG} Fares are refunded.`] },
    a: {
      system: 'long plain',
      scores: new Map([
        ['score', 0.625],
        ['quality_score', 1],
        ['brevity', 0.25],
      ]),
    },
  });
  const distinct = (of) => new Set(cleaned.map(of)).size;
  expect([cleaned.length, distinct(({ request }) => request), distinct(({ a }) => a.system)]).toEqual([
    6, 2, 4,
  ]);
  expect(rejected.map(({ code }) => code)).toEqual(['not-a-summary', 'not-a-summary']);
});

describe('Langfuse', () => {
  const call = {
    id: 'g1',
    traceId: 't1',
    type: 'GENERATION',
    name: 'summarize',
    startTime: '2026-12-01T08:00:00.000Z',
    level: 'DEFAULT',
    promptId: 'p',
    model: 'v1',
    input: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: FOG },
    ],
    output: { role: 'assistant', content: 'Fog.' },
  };
  const observations = [
    call,
    { ...call, id: 's', type: 'SPAN' },
    { ...call, id: 'g2', level: 'ERROR', output: null },
  ];
  const score = {
    traceId: 't1',
    timestamp: '2026-12-01T09:00:00.000Z',
    observationId: null,
    stringValue: null,
  };
  const scores = [
    { id: 'x', source: 'EVAL', name: 'quality', dataType: 'NUMERIC', value: 0.5, observationId: 'g1' },
    { id: 'y', source: 'API', name: 'user-feedback', dataType: 'BOOLEAN', value: 0 },
    { id: 'z', source: 'ANNOTATION', name: 'fluency', dataType: 'NUMERIC', value: 4 },
  ].map((row) => ({ ...score, ...row }));
  const asText = (value) => (typeof value === 'object' && value ? JSON.stringify(value) : value);
  const snakeCase = (name) =>
    name === 'model' ? 'provided_model_name' : name.replace(/[A-Z]/g, '_$&').toLowerCase();
  const csv = (write) => (rows) => {
    const names = Object.keys(rows[0]);
    const cells = (row) => names.map((name) => `"${String(write(row[name]) ?? '').replaceAll('"', '""')}"`);
    return `${[names, ...rows.map(cells)].join('\n')}\n`;
  };

  it.each([
    ['JSON', JSON.stringify],
    ['CSV', csv(asText)],
    ['CSV with every cell as JSON', csv(JSON.stringify)],
    ['a page of its API', (data) => JSON.stringify({ data, meta: { page: 1 } })],
    [
      'blob storage',
      (rows) =>
        jsonLines(
          rows.map((row) =>
            Object.fromEntries(Object.entries(row).map(([name, value]) => [snakeCase(name), asText(value)])),
          ),
        ),
    ],
  ])('observations and scores load from %s', async (_, write) => {
    const { cleaned, feedback, rejected, warnings } = await read([
      saved(write(observations)),
      saved(write(scores)),
    ]);
    expect(cleaned).toMatchObject([
      {
        id: 'g1',
        time: Date.UTC(2026, 11, 1, 8),
        prompt: { source: [FOG] },
        a: { text: 'Fog.', system: 'v1' },
      },
    ]);
    expect(feedback).toMatchObject([
      { about: ['g1'], a: { scores: new Map([['quality_score', 0.5]]) } },
      { about: ['g1'], thumb: 'down' },
      { about: ['g1'], a: { ratings: new Map([['fluency', 4]]) } },
    ]);
    expect([rejected.map(({ code }) => code), warnings]).toEqual([['not-a-summary', 'not-a-summary'], []]);
  });
});
