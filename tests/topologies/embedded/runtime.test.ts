import { spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { xgboostLibrary } from '../../../lib/preference-model/xgboost.ts';
import { comparison, QUICK } from '../../services/figures.ts';
import { jsonLines, killServers, spawnServer, startServer, TIMEOUTS, until } from '../../services/server.ts';
import { scratch } from '../../support/cli.ts';

vi.setConfig(TIMEOUTS);

afterEach(killServers);

const votes = (count, seed) => [...simulateTraffic({ count, seed, shapes: ['comparison'] })];

it('every acknowledged record survives kill -9, and counts once', async () => {
  const settings = { ...QUICK, 'serve.data': scratch(), 'batch.rows': 20 };
  const acknowledged = [];
  for (const seed of [1, 2, 3]) {
    const server = await startServer(settings);
    const records = votes(400, seed);
    // No ids, so a record that was fed twice could not hide behind one.
    for (const record of records) delete record.id;
    const bodies = Array.from({ length: 40 }, (_, i) => records.slice(10 * i, 10 * i + 10));
    await Promise.all(bodies.map((body) => server.post(body)));
    await server.kill();
    acknowledged.push(...records);
  }
  const server = await startServer(settings);
  await server.post([comparison('last')]);
  const { records } = await server.read(acknowledged.length + 1);
  expect(records).toEqual({ read: 1201, accepted: 1201, duplicate: 0, rejected: 0 });

  await until(() => readdirSync(join(settings['serve.data'], 'inbox')).length === 0);
  const files = readdirSync(settings['serve.data'], { recursive: true, withFileTypes: true });
  for (const file of files.filter((one) => one.isFile()))
    expect(readFileSync(join(file.parentPath, file.name)).includes('Fog delays the ferry')).toBe(false);
});

it('a backlog outlives a restart, pushes back when full, and still knows its ids', async () => {
  // With this linger nothing leaves the inbox until a whole batch waits.
  const settings = { ...QUICK, 'serve.data': scratch(), 'serve.backlog': 3, 'batch.linger': '1h' };
  let server = await startServer(settings);
  await server.post([comparison('c1')]);
  await server.kill();

  server = await startServer(settings);
  const receipt = await server.post([comparison('c1'), comparison('c1', { choice: 'a' })]);
  expect(receipt).toMatchObject({ duplicate: 1, rejections: [{ line: 2, code: 'id-conflict' }] });
  const reply = await server.fetch('/v1/records', { method: 'POST', body: jsonLines([comparison('c2')]) });
  expect([reply.status, reply.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await server.call('/v1/score', JSON.stringify(comparison('c3')))).probabilityA).toBeGreaterThan(0);
  expect(await server.metrics()).toMatch(/lag\S*featurize\S* 3\n/);
  const second = spawnServer(settings);
  expect([await second.exited, second.lines.join()]).toEqual([1, expect.stringContaining('[store-in-use]')]);
  expect(await server.stop()).toBe(0);

  server = await startServer({ ...settings, 'batch.linger': '1ms' });
  expect((await server.read(3)).records).toEqual({ read: 3, accepted: 1, duplicate: 1, rejected: 1 });
  await until(() => server.post([comparison('c2')]));
});

it('a full disk gives a clear error and no acknowledgement', async () => {
  const data = scratch();
  // A small file system where the kernel lets us mount one, and else a limit on each file's size.
  const mount = ['unshare', '-rm', 'sh', '-c', `mount -t tmpfs -o size=3m none "${data}" && exec "$@"`, 'sh'];
  const canMount = spawnSync(mount[0], [...mount.slice(1), 'true']).status === 0;
  const wrapper = canMount ? mount : ['bash', '-c', 'ulimit -f 3000 && exec "$@"', 'bash'];
  const server = await startServer({ ...QUICK, 'serve.data': data }, { wrapper });
  const large = Array.from({ length: 10 }, (_, i) =>
    comparison(`large-${i}`, { source: 'Fog. '.repeat(100_000) }),
  );
  const failure = { status: 507, code: 'inbox-write', message: expect.stringMatching(/no space|too large/) };
  await expect(server.post(large)).rejects.toMatchObject(failure);
  expect(await server.post([comparison('large-0')])).toMatchObject({ accepted: 1 });
  expect((await server.read(1)).records.read).toBe(1);
});

it('a damaged inbox file is named, not skipped', async () => {
  const settings = { ...QUICK, 'serve.data': scratch(), 'batch.linger': '1h' };
  const server = await startServer(settings);
  await server.post([comparison('c1')]);
  await server.kill();
  const [name] = readdirSync(join(settings['serve.data'], 'inbox'));
  const path = join(settings['serve.data'], 'inbox', name);
  writeFileSync(path, readFileSync(path).subarray(0, 200));
  const next = spawnServer(settings);
  expect(await next.exited).toBe(1);
  expect(next.lines.join()).toContain(`Cannot read ${path}`);
});

it('a failed refit leaves the last good model scoring, and shows in a metric', async () => {
  const library = join(scratch(), basename(xgboostLibrary().path));
  copyFileSync(xgboostLibrary().path, library);
  const server = await startServer(
    { ...QUICK, 'serve.data': scratch() },
    { env: { PLUMBLINE_XGBOOST_LIB: library } },
  );
  await server.post(votes(800, 1));
  const { model } = await server.settled(800);
  expect(model.starter).toBe(false);
  expect(await server.metrics()).toMatch(/^plumbline_refit_failing 0$/m);

  // Each refit is a new process, which now cannot load XGBoost.
  rmSync(library);
  await server.post(votes(100, 2));
  await until(async () => /^plumbline_refit_failing 1$/m.test(await server.metrics()));
  expect((await server.summary()).model.id).toBe(model.id);
  expect((await server.call('/v1/score', JSON.stringify(comparison('x')))).model).toBe(model.id);
});
