import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { STORE_FORMAT } from '../../lib/state/codecs.ts';
import { StateStore } from '../../lib/state/state-store.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { Task } from '../../topologies/task.ts';
import { scratch } from '../support/cli.ts';
import { comparison, DAY, drive, output } from '../support/driver.ts';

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

test('a second process cannot open the same folder', async () => {
  const first = await live();
  await expect(live({}, { folder: first.folder })).rejects.toMatchObject({ code: 'store-in-use' });
});

test('a store of a later format is refused', async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'store'));
  const store = new StateStore(join(folder, 'store/store.mdb'), { durable: true });
  await store.database.transact(() => store.meta.put('format', STORE_FORMAT + 1));
  await store.database.close();
  await expect(live({}, { folder })).rejects.toMatchObject({ code: 'newer-format' });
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
  const size = () => statSync(join(run.folder, 'store/store.mdb')).size;
  const old = Array.from({ length: 5000 }, (_, i) => comparison(`c${i}`));
  await run.send([...old, { about: 'never', choice: 'a' }]);
  const full = size();

  run.clock.time += 8 * DAY;
  await run.send([comparison('new')]);
  for (let i = 0; i < 2; i++) await run.tick();
  expect(size()).toBeLessThan(full / 3);
  await run.send([old[0], { about: 'c1', choice: 'a' }, { about: 'new', choice: 'a' }]);
  expect(run.summary()).toMatchObject({
    records: { duplicate: 1 },
    votes: { joined: 1, waiting: 0, expired: 2 },
  });

  run.clock.time += 30 * DAY;
  await run.tick();
  expect(await run.pipeline.query('hashes', ['record\tc0', 'record\tnew'])).toEqual([
    undefined,
    expect.any(String),
  ]);
});

test('a backfill of old records still meets its votes', async () => {
  const run = await live({ retrain: { interval: '1000d' } });
  await run.send([comparison('now')]);
  await run.send([comparison('old', { time: '2026-01-01T00:00:00Z' })]);
  await run.tick();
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
  await first.command({ type: 'delete', id: 'x' });
  await first.command({ type: 'pin', model: first.summary().model.id });
  await expect(first.command({ type: 'delete', id: 'typo' })).rejects.toMatchObject({
    code: 'unknown-record',
  });
  await first.send([]);
  expect(first.summary()).toMatchObject({ votes: { joined: 1 }, opinions: { joined: 0 } });

  const state = new Map(
    first.published.flatMap((batches) => entryLayout.rows(batches.state)).map((entry) => [entry.key, entry]),
  );
  const { start } = Task.prototype;
  const restoring = vi.spyOn(Task.prototype, 'start').mockImplementation(function () {
    return start.call(this, { state: [...state.values()] });
  });
  const rebuilt = await live();
  restoring.mockRestore();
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
  await vi.waitUntil(async () => (await run.tick()) ?? run.summary().refits.done > 0, {
    timeout: 150_000,
    interval: 200,
  });
  const { model, segments, refits } = run.summary();
  expect(refits).toMatchObject({ failed: 0, behind: false });
  expect(segments.all.votes).toBe(600);
  expect(model.starter).toBe(false);
  expect(await scoredBy('one')).toBe(model.id);

  await run.command({ type: 'pin', model: starter });
  expect(await scoredBy('two')).toBe(starter);
  await run.command({ type: 'pin', model: null });
  await run.close();
  const restarted = await live({}, { folder: run.folder, from: 9000 });
  await restarted.send([comparison('three', { request: 'three' })]);
  expect(restarted.scored[0].model).toBe(model.id);
  expect(restarted.summary().history).toHaveLength(1);
});

test('a command that cannot be written changes nothing in memory either, and can be repeated', async () => {
  const run = await live({ watch: { stale: { records: '1m' } } });
  await run.send(Array.from({ length: 20 }, (_, i) => comparison(`c${i}`, { choice: 'a' })));
  run.clock.time += 120_000;
  await run.tick();
  const commands = [
    { type: 'delete', id: 'c0' },
    { type: 'accept', incident: 'stale-1', reason: '' },
    { type: 'pin', model: run.summary().model.id },
  ];
  for (const command of commands) {
    const before = structuredClone(run.summary());
    // The commit is the last thing to fail, when every operator has done its part.
    vi.spyOn(StateStore.prototype, 'flush').mockImplementationOnce(() => {
      throw Object.assign(new Error('No space left on device'), { code: 28 });
    });
    await expect(run.command(command)).rejects.toMatchObject({ code: 'store-write' });
    expect(run.summary()).toEqual(before);
    await run.command(command);
    expect(run.summary()).not.toEqual(before);
  }
  expect(run.summary().votes.joined).toBe(19);
});

test('adding an unrelated metric leaves an open incident and the quality baseline as they were', async () => {
  const first = await live();
  const outputs = [...simulateTraffic({ count: 400, shapes: ['output'], start: null })];
  await first.send(
    outputs.map(({ id, source, text }, i) => ({
      id,
      request: id,
      source,
      system: 's',
      text: i < 200 ? text : 'The.',
    })),
  );
  const { alerts, monitors } = first.summary();
  expect(alerts).toMatchObject([{ metrics: expect.arrayContaining(['quality']), status: 'open' }]);
  await first.close();

  const metrics = (all) => [
    ...all,
    { name: 'unrelated', version: '1', family: 'custom', usesReference: false },
  ];
  const second = await live({}, { folder: first.folder, metrics });
  await second.tick();
  expect(second.summary()).toMatchObject({ alerts, monitors });
});

test('a crash before the last node has committed loses no pair', async () => {
  const settings = { pair: { capacity: 1 } };
  const first = await live(settings);
  await first.send([output('x')]);
  vi.spyOn(first.task('retrain'), 'process').mockRejectedValue(
    new PlumblineError('store-write', 'The disk is full.'),
  );
  // pair lets go of x for y, but has not stored that.
  await expect(first.send([output('y')])).rejects.toMatchObject({ code: 'store-write' });
  await first.close();

  const second = await live(settings, { folder: first.folder, from: 1 });
  await second.send([output('y')]);
  expect(second.scored.map(({ id }) => id)).toEqual(['y', 'x|y']);
});
