import { rmSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { topologyFor } from '../../../topologies/graph.ts';
import { comparison, figuresOf, QUICK } from '../../services/figures.ts';
import { expire, freshTopics, kcat, lacksOwnBroker } from '../../services/kafka.ts';
import { type Broker, startBroker } from '../../services/kafka-broker.ts';
import { jsonLines, killServers, spawnServer, startServer, TIMEOUTS, until } from '../../services/server.ts';
import { scratch } from '../../support/cli.ts';
import { lacksProgram } from '../../support/needs.ts';

vi.setConfig(TIMEOUTS);

const OPERATOR_NAMES = topologyFor({ config: parseConfig({}), metrics: [] }).nodes.map(({ name }) => name);
const RECORDS = [...simulateTraffic({ count: 900, shapes: ['comparison', 'output', 'feedback'] })];
for (const at of [100, 400, 700]) RECORDS[at] = 'not JSON';
const THIRDS = [0, 300, 600].map((start) => RECORDS.slice(start, start + 300));

describe.skipIf(lacksOwnBroker() || lacksProgram('kcat'))('on Kafka, under load', () => {
  let broker: Broker;
  let undisturbed: ReturnType<typeof figuresOf>;

  function pipeline(more = {}) {
    // Small batches keep many under way when the fault comes.
    const own = { 'kafka.sessionTimeout': '3s', 'batch.rows': 30, 'serve.data': scratch() };
    const settings = { ...QUICK, ...freshTopics(broker), ...own, ...more };
    const topic = (name) => `${settings['kafka.prefix']}.${name}`;
    return {
      settings,
      topic,
      start: (operators = []) => startServer({ ...settings, 'serve.operators': operators }),
      send: (records) =>
        kcat(
          broker.address,
          ['-P', '-t', topic('records'), '-X', 'sticky.partitioning.linger.ms=0'],
          jsonLines(records),
        ),
    };
  }

  async function expectUndisturbed(server) {
    expect(figuresOf(await server.settled(RECORDS.length))).toEqual(undisturbed);
  }

  beforeAll(async () => {
    broker = await startBroker();
    const { start, send } = pipeline();
    const server = await start();
    await send(RECORDS);
    undisturbed = figuresOf(await server.settled(RECORDS.length));
    expect(undisturbed.records).toEqual({ read: 900, accepted: 897, duplicate: 0, rejected: 3 });
    expect(undisturbed.agreement.judge.votes).toBeGreaterThan(400);
    await server.stop();
  });
  afterEach(killServers);
  afterAll(() => broker?.remove());

  it.each(OPERATOR_NAMES)('kill -9 of %s changes no figure', async (operator) => {
    const { start, send } = pipeline();
    let [victim, others] = await Promise.all([
      start([operator]),
      start(OPERATOR_NAMES.filter((name) => name !== operator)),
    ]);
    const retrainer = () => (operator === 'retrain' ? victim : others);
    await send(THIRDS[0]);
    await retrainer().read(10);
    await send(THIRDS[1]);
    await victim.kill();
    await send(THIRDS[2]);
    victim = await start([operator]);
    await expectUndisturbed(retrainer());
  });

  it('nor does adding and removing a featurize worker', async () => {
    const { start, send } = pipeline();
    const server = await start();
    await send(THIRDS[0]);
    const extra = await start(['featurize']);
    expect(
      extra
        .logged('joined a group')
        .flatMap(({ partitions }) => partitions)
        .join(),
    ).toContain('.cleaned/');
    await send(THIRDS[1]);
    expect(await extra.stop()).toBe(0);
    await send(THIRDS[2]);
    await expectUndisturbed(server);
  });

  it('nor does a restart of the broker, during which HTTP acknowledges nothing', async () => {
    const { start, send } = pipeline();
    const server = await start();
    await send(THIRDS[0]);
    await server.read(10);
    await send(THIRDS[1]);
    await broker.kill();
    await expect(server.post([comparison('lost')])).rejects.toMatchObject({ status: 503 });
    await until(async () => (await server.fetch('/readyz')).status === 503);
    await broker.start();
    await send(THIRDS[2]);
    await expectUndisturbed(server);
    await until(async () => (await server.fetch('/readyz')).ok);
  });

  it('delivering the whole input twice adds only duplicates', async () => {
    const { start, send } = pipeline();
    const server = await start();
    await Promise.all([send(RECORDS), send(RECORDS)]);
    expect(figuresOf(await server.settled(2 * RECORDS.length))).toEqual({
      ...undisturbed,
      records: { read: 1800, accepted: 897, duplicate: 897, rejected: 6 },
      rejections: { 'bad-json': 6 },
    });
  });

  it('a lost store is rebuilt, with its pins, deletions and baselines', async () => {
    const { settings, topic, start, send } = pipeline();
    const loseStore = async (expired = []) => {
      await server.kill();
      for (const name of expired) await expire(broker.address, topic(name));
      rmSync(settings['serve.data'], { recursive: true });
      server = await start(['retrain']);
    };
    let [server] = await Promise.all([start(['retrain']), start(['clean', 'featurize', 'pair', 'score'])]);
    await send(THIRDS[0]);
    await server.read(10);
    await send(THIRDS[1]);
    await loseStore();
    await send(THIRDS[2]);
    await expectUndisturbed(server);

    await send([...simulateTraffic({ count: 300, seed: 2, shapes: ['comparison'] })]);
    const { models, votes } = await server.settled(1200);
    const pinned = models.findLast(({ starter }) => !starter).id;
    await server.call('/v1/admin/pin', JSON.stringify({ model: pinned }));
    await server.call('/v1/admin/delete', JSON.stringify({ id: 'c-2-1' }));
    const before = await server.settled(1200);
    const baselines = ({ monitors }) =>
      Object.fromEntries(
        monitors
          .filter(({ segment, signal, learning }) => segment === 'all' && signal === 'votes' && !learning)
          .map(({ metric, baseline }) => [metric, baseline]),
      );
    // A baseline is saved each time it doubles, and partitions replay in another order: it comes back near, not equal.
    const expectBaselines = (summary, metrics, leastShare) => {
      for (const metric of metrics) {
        const [was, is] = [baselines(before)[metric], baselines(summary)[metric]];
        expect(is.requests, metric).toBeGreaterThanOrEqual(leastShare * was.requests);
        expect(is.requests, metric).toBeLessThanOrEqual(1.05 * was.requests);
        expect(Math.abs(is.value - was.value), metric).toBeLessThan(is.high - is.low);
      }
    };
    const watched = ['judge', 'rouge_1', 'jaccard_1', 'words'];

    await loseStore();
    const after = await server.settled(1200);
    expect(after.votes.joined).toBe(votes.joined - 1);
    expect(after.model).toMatchObject({ id: pinned, pinned: true });
    expect(after.segments.all.agreement).toEqual(before.segments.all.agreement);
    expectBaselines(after, watched, 0.9);
    expect(after.gaps).toEqual([]);

    await loseStore(['scored', 'feedback', 'rejected']);
    await send([comparison('later')]);
    const fromStateAlone = await server.read(1);
    expect(fromStateAlone.votes.joined).toBeLessThan(2);
    expect(fromStateAlone.model).toMatchObject({ id: pinned, pinned: true });
    expectBaselines(fromStateAlone, watched, 0.45);
  });

  it('what retention has removed is reported as a gap', async () => {
    const { settings, topic, start, send } = pipeline({ 'kafka.partitions': 1 });
    let server = await start();
    await send([comparison('c1')]);
    await server.read(1);
    await server.stop();
    await expire(broker.address, topic('scored'));

    rmSync(settings['serve.data'], { recursive: true });
    server = await start();
    await send([comparison('c2')]);
    const { records, gaps } = await server.read(1);
    expect(records.read).toBe(1);
    expect(gaps).toEqual([{ stream: `${topic('scored')}/0`, from: 0, to: 1 }]);

    await server.stop();
    const elsewhere = spawnServer({ ...settings, ...freshTopics(broker) });
    expect(await elsewhere.exited).toBe(1);
    expect(elsewhere.lines.join()).toContain('[store-ahead]');
  });

  it('a second retrainer refuses to start, and the first goes on', async () => {
    const { settings, start, send } = pipeline();
    const first = await start();
    await send(THIRDS[0]);
    const second = spawnServer({ ...settings, 'serve.data': scratch() });
    await send(THIRDS[1]);
    expect(await second.exited).toBe(1);
    expect(second.lines.join()).toContain('[second-retrainer]');
    await send(THIRDS[2]);
    await expectUndisturbed(first);
  });
});
