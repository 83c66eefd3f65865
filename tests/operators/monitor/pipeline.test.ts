import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { hash32 } from '../../../lib/statistics/hash.ts';
import { plumbline, readLines, scratch, writeLines } from '../../support/cli.ts';
import { dataSet, lacksData } from '../../support/needs.ts';

async function alertsOf(records, env = {}) {
  const out = scratch();
  const args = ['run', writeLines(records), '--out', out, '--profile', 'fast'];
  const { code, stderr } = await plumbline(args, { env: { PLUMBLINE_WORKERS: '1', ...env } });
  expect(code, stderr).toBe(0);
  return JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8')).alerts;
}

const HARM = {
  intact: (text) => text,
  cut: (text) => text.slice(0, text.length / 3),
  repeating: (text) => `${text} ${`${text.split('. ')[0]}. `.repeat(3)}`,
};

/** Three systems write the same outputs, until two of them go wrong. */
function decayingOutputs() {
  const outputs = [...simulateTraffic({ count: 300, shapes: ['output'] })];
  return outputs.flatMap(({ source, text, time }, i) =>
    Object.entries(HARM).map(([system, harm]) => {
      return {
        id: `${system}-${i}`,
        request: `${system}-${i}`,
        time,
        source,
        system,
        text: i < 200 ? text : harm(text),
      };
    }),
  );
}

describe('in the whole pipeline', () => {
  it('outputs that are cut short or repeat themselves raise one incident each, with no votes and at any batch size', async () => {
    const alerts = await alertsOf(decayingOutputs(), { PLUMBLINE_BASELINE: 'lead' });
    expect(alerts.map(({ kind, system, severity }) => `${kind} ${system} ${severity}`).sort()).toEqual([
      'shift cut page',
      'shift repeating page',
    ]);
    expect(alerts.flatMap(({ metrics }) => metrics)).toContain('beats_baseline');
    expect(
      await alertsOf(decayingOutputs(), { PLUMBLINE_BASELINE: 'lead', PLUMBLINE_BATCH_ROWS: '37' }),
    ).toEqual(alerts);
  });

  it.skipIf(lacksData('openai.jsonl'))('real votes, shuffled by request, raise nothing', async () => {
    const records = readLines(dataSet('openai.jsonl')).sort((x, y) => hash32(x.request) - hash32(y.request));
    expect(await alertsOf(records, { PLUMBLINE_SEARCH_TRIALS: '0' })).toEqual([]);
  });
});
