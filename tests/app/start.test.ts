import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { killServers, spawnServer, TIMEOUTS } from '../services/server.ts';
import { scratch, writeLines } from '../support/cli.ts';

vi.setConfig(TIMEOUTS);

afterEach(killServers);

it.each([
  ['xgboost-missing', {}, { PLUMBLINE_XGBOOST_LIB: join(scratch(), 'libxgboost.so') }],
  ['bad-model', { model: writeLines(['{}']) }, {}],
  ['encoder-unavailable', { profile: 'standard', 'encoder.model': scratch() }, {}],
])('serve ends with %s, and is never ready', async (code, settings, env) => {
  const server = spawnServer({ 'serve.data': scratch(), ...settings }, { env });
  await expect(server.reaches('ready')).rejects.toThrow(new RegExp(`ended with [12]:.*${code}`, 's'));
  // Only the encoder, whose download may be long, loads while probes are answered.
  expect(server.logged('listening')).toHaveLength(code === 'encoder-unavailable' ? 1 : 0);
});
