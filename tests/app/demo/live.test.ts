import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../../support/cli.ts';

const built = (path) => JSON.stringify(new URL(`../../../dist/${path}.js`, import.meta.url).href);

it('serves and feeds simulated traffic on a store of its own, which it removes when interrupted', async () => {
  const temporary = scratch();
  const realStore = join(scratch(), 'data');
  const settings = {
    profile: 'fast',
    workers: 1,
    serve: { port: 0, data: realStore, token: 'secret', log: 'warn' },
  };
  // The replay that comes before it in `demo --live` is slow, and has its own test.
  const script = join(scratch(), 'live.mjs');
  writeFileSync(
    script,
    `import { serveDemo } from ${built('app/demo/live')};
    import { parseConfig } from ${built('schemas/config/parse')};
    await serveDemo(parseConfig(${JSON.stringify(settings)}));`,
  );
  const child = spawn(process.execPath, [script], {
    env: { ...process.env, TMPDIR: temporary },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let url = null;
  for await (const line of createInterface(child.stdout)) {
    url = /http:\/\/[\d.:]+/.exec(line)?.[0];
    if (url) break;
  }
  const get = (path) => fetch(url + path, { headers: { authorization: 'Bearer secret' } });

  const joinedVotes = async () => (await (await get('/v1/summary')).json()).votes.joined;
  await vi.waitFor(async () => expect(await joinedVotes()).toBeGreaterThan(0), {
    timeout: 120_000,
    interval: 200,
  });
  expect(await (await get('/')).text()).toContain('Simulated traffic');
  expect(readdirSync(temporary)).toHaveLength(1);

  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(readdirSync(temporary)).toEqual([]);
  expect(existsSync(realStore)).toBe(false);
});
