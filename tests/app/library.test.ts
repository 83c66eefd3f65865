import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { computeMetrics, run } from '../../app/library.ts';
import { readLines, scratch, writeLines } from '../support/cli.ts';
import { ROOT } from '../support/generated.ts';

const profile = 'fast';

test('the examples of docs/library.md print what their comments say', () => {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/plumbline'));
  const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
  const examples = [...page.matchAll(/```js\n(?:\/\/ (\S+)\n)?(.*?)```/gs)];
  expect(examples).toHaveLength(6);
  for (const [, module, code] of examples) {
    writeFileSync(join(folder, module ?? 'example.mjs'), code);
    if (module) continue;
    const printed = execFileSync(process.execPath, ['example.mjs'], { cwd: folder, encoding: 'utf8' });
    expect(printed.trim().split('\n')).toEqual([...code.matchAll(/; \/\/ (.*)/g)].map(([, said]) => said));
  }
  expect(existsSync(join(folder, 'out/report.html'))).toBe(true);
});

test('computeMetrics gives the values that run writes, and run reads files too', async () => {
  const record = { text: ' Cafe\u0301 shut. ', source: 'The café shut early.', references: ['It shut.'] };
  const out = scratch();
  const summary = await run(writeLines([record, 'not JSON']), { profile, out });
  expect(summary.records).toMatchObject({ accepted: 1, rejected: 1 });
  const [values] = await computeMetrics([record], { profile });
  expect(readLines(join(out, 'metrics.jsonl'))[0].metrics).toEqual(values);
  expect(values.supported_words).toBe(1);
});

test.each([
  ['bad-config', () => computeMetrics([], { profil: 'fast' })],
  ['not-a-record', () => computeMetrics([{ source: 'Fog.' }], { profile })],
  ['bad-argument', () => computeMetrics([{ a: { text: 'x' }, b: { text: 'y' } }], { profile })],
  ['too-many-words', () => computeMetrics([{ text: 'a '.repeat(10_001) }], { profile })],
  ['no-usable-record', () => run([{ source: 'Fog.' }], { profile })],
])('bad input throws %s', (code, call) => expect(call()).rejects.toMatchObject({ code }));

describe('a custom metric', () => {
  const measure = (metrics, record = { text: 'Fog.' }) => computeMetrics([record], { profile, metrics });

  test('is missing without its input, and sees references only if it declares them', async () => {
    const count = async ({ references }) => references.length;
    const metrics = [
      { name: 'declared', needs: ['references'], measure: count },
      { name: 'undeclared', measure: count },
      { name: 'titled', needs: ['title'], measure: ({ title }) => title.length },
      { name: 'endless', measure: () => 1 / 0 },
    ];
    expect(await measure(metrics, { text: 'Fog.', references: ['Mist.'] })).toMatchObject([
      { declared: 1, undeclared: 0, titled: null, endless: null },
    ]);
  });

  test.each([
    [{ name: 'words', measure: () => 1 }, 'already in use'],
    [{ name: 'My Metric', measure: () => 1 }, 'needs a `name`'],
    [{ name: 'idle' }, 'needs a `measure`'],
    [{ name: 'needy', needs: ['sauce'], measure: () => 1 }, '`needs`'],
    [{ name: 'wordy', measure: () => '1' }, 'returned a string'],
  ])('that is faulty is named: %j', (metric, message) =>
    expect(measure([metric])).rejects.toMatchObject({
      code: 'bad-metric',
      message: expect.stringContaining(message),
    }),
  );

  test('in a module that cannot be loaded is named', () =>
    expect(computeMetrics([], { profile, customMetrics: ['absent.mjs'] })).rejects.toThrow(
      /Cannot load metrics from absent.mjs/,
    ));
});
