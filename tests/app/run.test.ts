import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { run as runLibrary } from '../../app/library.ts';
import { RESULT_FILES } from '../../app/read/files.ts';
import { seededRandom } from '../../lib/statistics/random.ts';
import { plumbline, readLines, scratch, writeLines } from '../support/cli.ts';
import { comparison, output } from '../support/driver.ts';
import { dataSet, lacksData } from '../support/needs.ts';

async function run(file, ...flags) {
  const out = scratch();
  const result = await plumbline(['run', file, '--out', out, '--profile', 'fast', ...flags]);
  const read = (name) => readFileSync(join(out, name), 'utf8');
  const summary = existsSync(join(out, 'summary.json')) ? JSON.parse(read('summary.json')) : null;
  return { ...result, out, read, summary, lines: (name) => readLines(join(out, name)) };
}

test('a bad line is rejected by its number and cause, and the rest go on, with no votes at all', async () => {
  const file = writeLines([
    comparison('c'),
    '{"a": ',
    output('x', { scores: { judge: 0.5 } }),
    output('y', { time: 1e9, language: 'es', tags: { site: 'news' } }),
  ]);
  const { code, out, summary, lines } = await run(file);
  expect(code).toBe(0);
  expect(readdirSync(out).sort()).toEqual([
    'metrics.jsonl',
    'metrics.prom',
    'model.json',
    'rejected.jsonl',
    'report.html',
    'scored.jsonl',
    'summary.json',
  ]);
  expect(lines('rejected.jsonl')).toEqual([
    { file, line: 2, code: expect.any(String), reason: expect.stringContaining('JSON') },
  ]);
  expect(lines('metrics.jsonl')).toMatchObject([
    { id: 'c', side: 'a', system: null, metrics: { words: 6, rouge_1: null } },
    { id: 'c', side: 'b', time: null, tags: {} },
    { id: 'x', system: 'system-x', quality: expect.any(Number), metrics: { judge: 0.5 } },
    {
      id: 'y',
      request: expect.any(String),
      time: '2001-09-09T01:46:40.000Z',
      language: 'es',
      tags: { site: 'news' },
    },
  ]);
  expect(lines('scored.jsonl')).toMatchObject([
    { id: 'c', model: summary.model.id },
    { id: 'x|y', about: ['x', 'y'] },
  ]);
  expect(lines('scored.jsonl')[0].probabilityA).toBeGreaterThan(0.5);
  expect(summary.segments.all).toMatchObject({ votes: 0, accuracy: null, importance: null, agreement: null });
});

test.each([
  [['not json', '{}'], /no usable record.*line 1/],
  [[''], /no usable record.*empty/],
])('%j exits 1 and says why', async (lines, message) => {
  const { code, stderr } = await run(writeLines(lines));
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("a run that breaks off leaves the earlier run's files", async () => {
  const { out, read } = await run(writeLines([comparison('c')]));
  const before = [readdirSync(out), read('metrics.jsonl')];
  expect((await plumbline(['run', 'absent.jsonl', '--out', out, '--profile', 'fast'])).code).not.toBe(0);
  expect([readdirSync(out), read('metrics.jsonl')]).toEqual(before);
});

describe('earlier results and inputs', () => {
  const contents = (out) => RESULT_FILES.map((name) => readFileSync(join(out, name), 'utf8'));
  const runTo = (out, ...files) => plumbline(['run', ...files, '--out', out, '--profile', 'fast']);
  const damaged = join(scratch(), 'cut.jsonl');
  writeFileSync(damaged, `${JSON.stringify(output('x'))}\n${JSON.stringify(output('y'))}\n{"text":"The fer`);

  test('a damaged file or no usable record exits 1, and writes beside the earlier results', async () => {
    const { out } = await run(writeLines([comparison('c')]));
    const before = contents(out);
    for (const [file, code, texts] of [
      [damaged, 'incomplete-input', 2],
      [writeLines(['junk']), 'no-usable-record', 0],
    ]) {
      expect(await runTo(out, file)).toMatchObject({ code: 1, stderr: expect.stringContaining(code) });
      expect(contents(out)).toEqual(before);
      expect(readLines(join(out, 'incomplete/metrics.jsonl'))).toHaveLength(texts);
      expect(readLines(join(out, 'incomplete/rejected.jsonl'))).toHaveLength(1);
    }
  });

  test.each([
    ['sample', '--profile', 'fast'],
    ['summarize', '--method', 'lead'],
  ])('%s exits 1 on a damaged file', async (...args) => {
    expect(await plumbline([...args, damaged])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cut short'),
    });
  });

  test('an input is never replaced, by whatever path it is reached', async () => {
    const input = writeLines([comparison('c')], 'metrics.jsonl');
    const [out, links] = [dirname(input), scratch()];
    symlinkSync(input, join(links, 'file.jsonl'));
    symlinkSync(out, join(links, 'folder'));
    for (const path of [input, out, join(links, 'file.jsonl'), join(links, 'folder')]) {
      await expect(runLibrary(path, { out, profile: 'fast' })).rejects.toMatchObject({
        code: 'output-is-input',
      });
    }
    expect((await runTo(join(links, 'folder'), input)).stderr).toContain('output-is-input');
    expect(
      (await plumbline(['summarize', input, '--method', 'supervised', '--train', input])).stderr,
    ).toContain('output-is-input');
    expect([readdirSync(out), readLines(input)]).toEqual([['metrics.jsonl'], [comparison('c')]]);
  });

  test('a folder may hold its own results', async () => {
    const out = dirname(writeLines([comparison('c')]));
    await runTo(out, out);
    expect((await runTo(out, out)).code).toBe(0);
    expect(readLines(join(out, 'rejected.jsonl'))).toEqual([]);
  });
});

describe('simulated traffic in which the judge fails', () => {
  const file = writeLines([
    ...simulateTraffic({ count: 4000, judgeFailsAt: 2800, shapes: ['comparison', 'feedback', 'malformed'] }),
  ]);
  let first: Awaited<ReturnType<typeof run>>;
  beforeAll(async () => {
    first = await run(file, '--workers', '2', '--fail-on-alert');
  });

  test('--fail-on-alert exits 3', () => {
    expect(first.summary.alerts[0]).toMatchObject({ kind: 'agreement', metrics: ['judge'] });
    expect(first.code).toBe(3);
  });

  test('the batch size and the number of workers change nothing', async () => {
    const second = await run(file, '--workers', '1', '--batch-size', '37');
    expect(second.code).toBe(0);
    expect(new Set(first.lines('scored.jsonl').map(({ model }) => model)).size).toBeGreaterThan(1);
    for (const name of ['metrics.jsonl', 'scored.jsonl', 'rejected.jsonl', 'summary.json', 'model.json']) {
      expect(second.read(name) === first.read(name), name).toBe(true);
    }
  });

  test('a saved model scores, and swapping the sides gives 1 − p', async () => {
    const { a, b, source } = comparison('c');
    const pair = writeLines([
      { source, a, b },
      { source, a: b, b: a },
    ]);
    const [ab, ba] = (await run(pair, '--model', join(first.out, 'model.json'))).lines('scored.jsonl');
    expect(ab.model).toBe(first.summary.model.id);
    expect(ab.probabilityA + ba.probabilityA).toBeCloseTo(1, 12);
  });
});

describe.skipIf(lacksData('openai.jsonl'))('the public data sets', () => {
  test('openai.jsonl is predicted well, and its shuffled votes are not', async () => {
    const { summary } = await run(dataSet('openai.jsonl'));
    expect(summary.votes.joined).toBe(2208);
    expect(summary.segments.all.accuracy).toBeGreaterThanOrEqual(0.675);

    const random = seededRandom(1);
    const records = readLines(dataSet('openai.jsonl'));
    const choices = records.map(({ choice }) => [random(), choice]).sort(([x], [y]) => x - y);
    const shuffled = await run(
      writeLines(records.map((record, i) => ({ ...record, choice: choices[i][1] }))),
    );
    expect(Math.abs(shuffled.summary.segments.all.accuracy - 0.5)).toBeLessThan(0.03);
  });

  test.each([
    ['summeval.jsonl', 1600],
    ['openai-no-source.jsonl', 8000],
    ['basse-es.jsonl', 990],
  ])('%s runs', async (name, records) => {
    const { summary } = await run(dataSet(name));
    expect(summary.records).toMatchObject({ accepted: records, rejected: 0 });
    expect(summary.segments.all.accuracy).toBeGreaterThan(0.55);
  });
});
