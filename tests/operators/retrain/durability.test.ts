import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { openRetrain } from '../../../operators/retrain/retrain.ts';
import { Store } from '../../../operators/retrain/store/store.ts';
import { scratch } from '../../support/cli.ts';
import { testContext } from '../../support/context.ts';
import { comparison, drive, output } from '../../support/driver.ts';

const DAY = 86_400_000;
const live = (settings = {}, options = {}) => drive(settings, { replay: false, ...options });

test('counts, waiting votes and waiting outputs survive a restart', async () => {
  const first = await live();
  await first.send([output('x', { scores: { judge: 1 } }), { about: 'c', choice: 'a' }]);
  const { traffic } = first.summary();
  await first.close();

  const second = await live({}, { folder: first.folder, from: 2 });
  expect(second.summary().traffic).toEqual(traffic);
  await second.send([comparison('c'), output('y')]);
  expect(second.summary()).toMatchObject({ records: { accepted: 4 }, votes: { joined: 1, waiting: 0 } });
  expect(second.scored.map(({ id }) => id)).toEqual(['c', 'y', 'x|y']);
});

test('a second retrainer cannot open the same folder', async () => {
  const first = await live();
  const context = await testContext({}, { replay: false });
  await expect(openRetrain(context, first.folder)).rejects.toMatchObject({ code: 'store-in-use' });
});

test('a store of a later format is refused', async () => {
  const context = await testContext({}, { replay: false });
  const folder = scratch();
  const store = new Store(folder, context.metrics, true);
  await store.database.transact(() => store.meta.put('format', 2));
  await store.database.close();
  await expect(openRetrain(context, folder)).rejects.toMatchObject({ code: 'newer-format' });
});

test("a metric's new version leaves its old values out, and the other metrics' in", async () => {
  const first = await live();
  await first.send([comparison('c', { choice: 'a' })]);
  const [before] = first.votes();
  await first.close();

  const words = Object.keys(first.summary().metrics).indexOf('words');
  const metrics = (all) => all.map((metric, m) => (m === words ? { ...metric, version: 'next' } : metric));
  const second = await live({}, { folder: first.folder, metrics });
  expect(before.a.values[words]).toBe(6);
  expect(second.votes()[0].a.values).toEqual(before.a.values.with(words, Number.NaN));
  expect(second.summary().traffic.unknown.means).not.toHaveProperty('words');
  expect(second.summary().traffic.unknown.means).toHaveProperty('letters');
});

test('retention frees the disk, and ids are remembered for longer than records', async () => {
  const run = await live({ retrain: { interval: '1000d' } });
  const size = () => statSync(join(run.folder, 'store.mdb')).size;
  const old = Array.from({ length: 5000 }, (_, i) => comparison(`c${i}`));
  await run.send([...old, { about: 'never', choice: 'a' }]);
  const full = size();

  run.clock.time += 8 * DAY;
  await run.send([comparison('new')]);
  for (let i = 0; i < 2; i++) await run.pipeline.tick();
  expect(size()).toBeLessThan(full / 3);
  await run.send([old[0], { about: 'c1', choice: 'a' }, { about: 'new', choice: 'a' }]);
  expect(run.summary()).toMatchObject({
    records: { duplicate: 1 },
    votes: { joined: 1, waiting: 0, expired: 2 },
  });

  run.clock.time += 30 * DAY;
  await run.pipeline.tick();
  expect(run.pipeline.retrainer.hashOf('c0', 'record')).toBeUndefined();
});

test('a backfill of old records still meets its votes', async () => {
  const run = await live({ retrain: { interval: '1000d' } });
  await run.send([comparison('now')]);
  await run.send([comparison('old', { time: '2026-01-01T00:00:00Z' })]);
  await run.pipeline.tick();
  await run.send([{ about: 'old', choice: 'a', time: '2026-01-02T00:00:00Z' }]);
  expect(run.summary().votes.joined).toBe(1);
});

test('a deletion and a pin hold in a store that is rebuilt', async () => {
  const records = [
    output('x', { thumb: 'up' }),
    output('y'),
    { about: ['x', 'y'], choice: 'a' },
    comparison('c', { choice: 'b' }),
  ];
  const first = await live();
  await first.send(records);
  await first.pipeline.command((retrainer) => retrainer.delete('x'));
  await first.pipeline.command((retrainer) => retrainer.pin(first.summary().model.id));
  await expect(first.pipeline.command((retrainer) => retrainer.delete('typo'))).rejects.toMatchObject({
    code: 'unknown-record',
  });
  await first.send([]);
  expect(first.summary()).toMatchObject({ votes: { joined: 1 }, opinions: { joined: 0 } });

  const rebuilt = await live();
  await rebuilt.pipeline.retrainer.restore(first.pipeline.retrainer.announce());
  await rebuilt.send(records);
  const essence = ({ records: counts, votes, opinions, model }) => ({ counts, votes, opinions, model });
  expect(essence(rebuilt.summary())).toEqual(essence(first.summary()));
  expect(rebuilt.summary().model.pinned).toBe(true);
  expect(rebuilt.votes().map(({ about }) => about)).toEqual([['c']]);
});

test('a live refit promotes a model, a pin rolls it back, and the window stays bounded', async () => {
  const run = await live({ retrain: { window: 600, votes: 500 } });
  const starter = run.summary().model.id;
  const scoredBy = async (id) => {
    await run.send([comparison(id, { request: id })]);
    return run.scored.at(-1).model;
  };
  await run.send([...simulateTraffic({ count: 2500, shapes: ['comparison'] })]);
  await vi.waitUntil(async () => (await run.pipeline.tick()) ?? run.summary().refits.done > 0, {
    timeout: 150_000,
    interval: 200,
  });
  const { model, segments, refits } = run.summary();
  expect(refits).toMatchObject({ failed: 0, behind: false });
  expect(segments.all.votes).toBe(600);
  expect(model.starter).toBe(false);
  expect(await scoredBy('one')).toBe(model.id);

  await run.pipeline.command((retrainer) => retrainer.pin(starter));
  expect(await scoredBy('two')).toBe(starter);
  await run.pipeline.command((retrainer) => retrainer.pin(null));
  await run.close();
  const restarted = await live({}, { folder: run.folder, from: 9000 });
  await restarted.send([comparison('three', { request: 'three' })]);
  expect(restarted.scored[0].model).toBe(model.id);
  expect(restarted.summary().history).toHaveLength(1);
});
