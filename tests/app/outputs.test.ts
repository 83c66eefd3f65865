// What `run` makes of languages, finish reasons and names that a built-in metric shares.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { plumbline, readLines, scratch, writeLines } from '../support/cli.ts';

const source = 'The museum has bought a steam engine. It will be shown in the yard from next spring.';
const text = 'A steam engine goes on show next spring.';

async function run(records, ...flags) {
  const out = scratch();
  const { code, stderr } = await plumbline([
    'run',
    writeLines(records),
    '--out',
    out,
    '--profile',
    'fast',
    ...flags,
  ]);
  expect(code, stderr).toBe(0);
  const summary = JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
  expect(summary.records.rejected).toBe(0);
  return { stderr, summary, metrics: readLines(join(out, 'metrics.jsonl')).map((line) => line.metrics) };
}

it('says once which languages it met, and gives each side its own finish reason', async () => {
  const german = { text: 'Das Museum hat eine alte Maschine gekauft.' };
  const { stderr, metrics } = await run([
    { source, a: { text, finish_reason: 'length' }, b: { text, finish_reason: 'stop' } },
    german,
    german,
    { text: '博物馆买了一台蒸汽机。' },
  ]);
  expect(stderr.match(/Languages met.*/g)).toEqual([
    expect.stringMatching(/de, en, zh\. Missing for de, zh: .*flesch/),
  ]);
  expect(metrics.map(({ cut_off }) => cut_off)).toEqual([1, 0, 0, 0, 0]);
});

it("a score keeps a newer built-in metric's name, even where it comes late and on one system", async () => {
  const { stderr, summary, metrics } = await run([
    { source, text: 'I cannot summarize this.', system: 'v1' },
    { source, text, system: 'v2', scores: { refusal: 0.25 } },
  ]);
  expect(stderr).not.toContain('Languages met');
  expect(metrics.map((one) => [one.refusal, one['refusal:built-in']])).toEqual([
    [undefined, 1],
    [0.25, 0],
  ]);
  const { v1, v2 } = summary.traffic;
  expect([v1.means.refusal, v1.means['refusal:built-in'].mean, v2.means.refusal.mean]).toEqual([
    undefined,
    1,
    0.25,
  ]);
  expect(summary.metrics.refusal.family).toBe('user');
});

it('a custom metric replaces a newer built-in metric of its name', async () => {
  const module = join(scratch(), 'metric.mjs');
  writeFileSync(module, "export default { name: 'cut_off', measure: () => 7 };");
  const { summary, metrics } = await run([{ source, text }], '--set', `customMetrics=${module}`);
  expect(metrics[0].cut_off).toBe(7);
  expect(summary.metrics.cut_off).toEqual({ family: 'custom', version: '1' });
});
