import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { comparison, figuresOf, QUICK } from '../services/figures.ts';
import { freshTopics, lacksBroker, useBroker } from '../services/kafka.ts';
import { killServers, spawnServer, startServer, TIMEOUTS } from '../services/server.ts';
import { plumbline, scratch } from '../support/cli.ts';

vi.setConfig(TIMEOUTS);
const broker = useBroker();
afterEach(killServers);

for (const runtime of ['embedded', 'kafka']) {
  describe.skipIf(runtime === 'kafka' && lacksBroker())(runtime, () => {
    it('a backup made under load restores every record that was acknowledged before it', async () => {
      const settings = {
        ...QUICK,
        'batch.rows': 10,
        'serve.data': scratch(),
        ...(runtime === 'kafka' && freshTopics(broker)),
      };
      const server = await startServer(settings);
      const records = [...simulateTraffic({ count: 600 })];
      await server.post(records.slice(0, 200));
      await server.read(200);
      await server.call('/v1/admin/delete', JSON.stringify({ id: records[0].id }));
      await server.post(records.slice(200));
      const file = join(scratch(), 'backup.tar.gz');
      const { code, stderr } = await plumbline(['admin', 'backup', file, '--to', server.url]);
      expect(code, stderr).toBe(0);
      const expected = figuresOf(await server.settled(600));
      const unvoted = (given) =>
        given.call('/v1/sample?n=1000').then((pairs) => pairs.map(({ about }) => String(about)).sort());
      const pairs = await unvoted(server);
      await server.stop();
      expect(readdirSync(settings['serve.data'])).not.toContain('.backup');

      const data = scratch();
      execFileSync('tar', ['-xzf', file, '-C', data]);
      const restored = await startServer({ ...settings, 'serve.data': data });
      expect(figuresOf(await restored.settled(600))).toEqual(expected);
      expect(await unvoted(restored)).toEqual(pairs);
    });
  });
}

it('a backup has the records that still wait in the inbox', async () => {
  const server = await startServer({ ...QUICK, 'serve.data': scratch(), 'batch.linger': '1h' });
  await server.post([comparison('c1')]);
  const [file, data] = [join(scratch(), 'backup.tar.gz'), scratch()];
  await plumbline(['admin', 'backup', file, '--to', server.url]);
  execFileSync('tar', ['-xzf', file, '-C', data]);
  expect((await (await startServer({ ...QUICK, 'serve.data': data })).read(1)).records.accepted).toBe(1);
});

it('a store that is cut short, emptied, overwritten or gone is named', async () => {
  const sound = scratch();
  const server = await startServer({ ...QUICK, 'serve.data': sound });
  await server.post(simulateTraffic({ count: 300 }));
  await server.read(300);
  await server.stop();
  const cutTo = (share) => (path) => truncateSync(path, Math.floor(share * statSync(path).size));
  const damages = [
    cutTo(0),
    cutTo(0.001),
    cutTo(0.1),
    cutTo(0.5),
    (path) => writeFileSync(path, 'x'.repeat(50_000)),
    rmSync,
  ];
  for (const [name, damage] of [...damages.map((one) => ['store.mdb', one]), ['pair.mdb', cutTo(0.3)]]) {
    const data = scratch();
    cpSync(sound, data, { recursive: true });
    damage(join(data, 'store', name));
    const damaged = spawnServer({ ...QUICK, 'serve.data': data });
    expect([await damaged.exited, damaged.lines.join()]).toEqual([
      1,
      expect.stringMatching(`${name}.*store-damaged`),
    ]);
  }

  const path = join(sound, 'store', 'store.mdb');
  // LMDB's two pages of metadata stay, so only reading shows the damage.
  writeFileSync(path, readFileSync(path).fill(0, 2 * 4096));
  const zeroed = spawnServer({ ...QUICK, 'serve.data': sound });
  expect([await zeroed.exited, zeroed.lines.join()]).toEqual([
    1,
    expect.stringMatching('damaged page.*store-damaged'),
  ]);
});
