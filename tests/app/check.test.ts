import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { plumbline, scratch, writeLines } from '../support/cli.ts';

it('passes on the fast profile, and creates nothing', async () => {
  const data = join(scratch(), 'data');
  const { code, stdout } = await plumbline(['check', '--profile', 'fast', '--data', data]);
  expect([code, existsSync(data)]).toEqual([0, false]);
  expect(stdout).toMatch(/^ok +xgboost +\d+\.\d+/m);
});

it('shows every failure in one run, each with its remedy', async () => {
  const flags = [
    '--host',
    '0.0.0.0',
    '--data',
    join(writeLines([]), 'data'),
    '--set',
    `encoder.model=${scratch()}`,
  ];
  const env = { PLUMBLINE_XGBOOST_LIB: join(scratch(), 'libxgboost.so') };
  const { code, stdout } = await plumbline(['check', ...flags], { env });
  expect(code).toBe(1);
  expect(stdout.match(/(?<=\[)[a-z-]+(?=\]$)/gm)).toEqual([
    'token-needed',
    'store-write',
    'xgboost-missing',
    'encoder-unavailable',
  ]);
});

it('refuses an unknown setting as wrong usage', async () => {
  const { code, stderr } = await plumbline([
    'check',
    '--config',
    writeLines(['kafka: {broker: x}'], 'c.yaml'),
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('kafka.broker is not a setting')]);
});
