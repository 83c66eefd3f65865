import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FERRY, report } from '../lib/summarizers/samples.ts';
import { chatServer } from '../support/chat-server.ts';
import { plumbline, readLines, scratch, writeLines } from '../support/cli.ts';

async function summarize(records, ...flags) {
  const result = await plumbline(['summarize', writeLines(records), ...flags]);
  return {
    ...result,
    records: result.stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}

test('writes one output per prompt, which run pairs with the outputs of its request', async () => {
  const outputs = ['v1', 'v2'].map((system) => ({ id: system, source: FERRY, text: 'No ferry.', system }));
  const { code, records } = await summarize(
    [...outputs, { about: 'v1', thumb: 'up' }],
    '--method',
    'lead',
    '--words',
    '5',
  );
  expect(code).toBe(0);
  expect(records).toMatchObject([
    { id: 'v1:lead', system: 'lead', text: 'The ferry to Tarn Island', source: FERRY },
  ]);

  const out = scratch();
  await plumbline(['run', writeLines([...outputs, ...records]), '--profile', 'fast', '--out', out]);
  expect(readLines(join(out, 'scored.jsonl'))).toHaveLength(3);
});

test("takes a record's own controls, and skips what it cannot use, by line", async () => {
  const controlled = { source: FERRY, controls: { entities: ['Olsen'], words: 9 }, tags: { site: 'news' } };
  const { code, records, stderr } = await summarize([{ source: ' ' }, '{"source": ', controlled]);
  expect(code).toBe(0);
  expect(records).toMatchObject([
    { ...controlled, text: 'Captain Olsen has sailed the route for twenty years.' },
  ]);
  expect(stderr).toMatch(/:1 is skipped.*\[no-source\]\n.*:2 is skipped/);
});

test('reads CSV, and takes a query from the command line', async () => {
  const file = join(scratch(), 'articles.csv');
  writeFileSync(file, `id,source\na1,"${FERRY}"\n`);
  const { stdout } = await plumbline([
    'summarize',
    file,
    '--method',
    'query',
    '--query',
    'buns',
    '--words',
    '7',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ query: 'buns', text: 'A bakery nearby sold out of buns.' });
});

test.each([
  [[{ source: '' }], [], 1, 'no source'],
  [[report(1)], ['--method', 'best'], 2, 'query-ngram'],
  [[report(1)], ['--words', '0'], 2, 'summarize.words'],
  [[report(1)], ['--bucket', '1'], 2, 'ctrlsum'],
  [[report(1)], ['--method', 'supervised'], 1, '--train'],
  [[{ source: FERRY }], ['--export-pairs'], 1, 'references'],
])('refuses clearly (%#)', async (records, flags, code, cause) => {
  expect(await summarize(records, ...flags)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test('trains supervised, whose file serves no other method', async () => {
  const file = join(scratch(), 'trained.json');
  const reports = Array.from({ length: 60 }, (_, i) => report(i));
  expect((await summarize(reports, '--method', 'supervised', '--train', file)).code).toBe(0);
  const { records } = await summarize(
    [report(103)],
    '--method',
    'supervised',
    '--trained',
    file,
    '--words',
    '7',
  );
  expect(records[0].text).toBe(report(103).references[0]);

  const { settings } = await chatServer(() => 'Fine.');
  const endpoint = ['--method', 'ctrlsum', '--endpoint', settings.endpoint, '--model', 'local'];
  expect((await summarize([report(1)], ...endpoint, '--trained', file)).stderr).toContain(
    'not trained for ctrlsum',
  );
});

test("exports pairs in the very form in which the trained tagger's keywords reach the model", async () => {
  const file = join(scratch(), 'tagger.json');
  const reports = Array.from({ length: 60 }, (_, i) => report(i));
  await summarize(reports, '--method', 'ctrlsum', '--train', file);
  const { requests, settings } = await chatServer(() => 'Fine.');
  await summarize(
    [report(103)],
    '--method',
    'ctrlsum',
    '--trained',
    file,
    '--endpoint',
    settings.endpoint,
    '--model',
    'local',
  );

  const { records } = await summarize(
    [report(103)],
    '--export-pairs',
    '--set',
    'summarize.keywords.dropout=0',
  );
  const input = `Depot 203 shipped steel Oslo => ${report(103).source}`;
  expect(records).toMatchObject([{ id: 'r103', input, target: report(103).references[0] }]);
  expect(requests[0].body.messages[1].content).toBe(input);
});

test('goes on past one failure of an endpoint, stops when it stays down, and exits 1', async () => {
  const { requests, settings } = await chatServer((_, count) => (count === 2 ? 'Fine.' : { status: 400 }));
  const reports = Array.from({ length: 9 }, (_, i) => report(i));
  const result = await summarize(
    reports,
    '--method',
    'seq2seq',
    '--endpoint',
    settings.endpoint,
    '--model',
    'local',
  );
  expect(result).toMatchObject({ code: 1, records: [{ id: 'r1:seq2seq' }] });
  expect(requests).toHaveLength(5);
});
