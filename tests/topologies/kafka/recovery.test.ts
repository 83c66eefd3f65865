import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { toIpc } from '../../../schemas/arrow/ipc.ts';
import { rejectedLayout } from '../../../schemas/arrow/layouts.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { connectProducer, createClient } from '../../../topologies/kafka/client.ts';
import { produce } from '../../../topologies/kafka/produce.ts';
import { comparison, QUICK } from '../../services/figures.ts';
import { expire, freshTopics, kcat, lacksOwnBroker, recreate, withAdmin } from '../../services/kafka.ts';
import { type Broker, JARS, startBroker } from '../../services/kafka-broker.ts';
import {
  flagsFor,
  jsonLines,
  killServers,
  spawnServer,
  startServer,
  TIMEOUTS,
  until,
} from '../../services/server.ts';
import { plumbline, scratch } from '../../support/cli.ts';
import { lacksProgram } from '../../support/needs.ts';

vi.setConfig({ ...TIMEOUTS, maxConcurrency: 3 });

const OURS = { 'plumbline.format': '1' };
const SECRET = 'a-private-sentence';
const UPSTREAM = ['clean', 'featurize', 'pair', 'score'];
const many = (name, length) => Array.from({ length }, (_, i) => comparison(`${name}-${i}`));
const unnamed = (...requests) => requests.map((request) => comparison(undefined, { request }));

describe
  .skipIf(lacksOwnBroker() || lacksProgram('kcat') || lacksProgram('javac'))
  .concurrent('on Kafka', () => {
    let broker: Broker;

    function pipeline(more = {}) {
      const settings = { ...QUICK, ...freshTopics(broker), 'serve.data': scratch(), ...more };
      const topic = (name) => `${settings['kafka.prefix']}.${name}`;
      return {
        settings,
        topic,
        start: (operators = [], own = {}) =>
          startServer({ ...settings, 'serve.operators': operators, ...own }),
        send: (records) =>
          kcat(broker.address, ['-P', '-t', topic('records'), '-p', '0'], jsonLines(records)),
        replace: (name, partitions = 1) => recreate(broker.address, topic(name), partitions),
        read: (name, format) => kcat(broker.address, ['-C', '-e', '-t', topic(name), '-f', `${format}\n`]),
        async write(name, messages) {
          const producer = await connectProducer(
            createClient(parseConfig({ kafka: { brokers: [broker.address] } })),
          );
          await produce(producer, topic(name), messages).finally(() => producer.disconnect());
        },
        /** Waits until a group has committed an offset past 0. */
        committed: (node) =>
          until(async () => {
            const topics = await withAdmin(broker.address, (admin) =>
              admin.fetchOffsets({ groupId: topic(node) }),
            );
            return topics.some(({ partitions }) => partitions.some(({ offset }) => Number(offset) > 0));
          }),
      };
    }
    const gapsOf = (server, count) =>
      until(async () => {
        const { gaps } = await server.summary();
        return gaps.length >= count && gaps;
      });

    beforeAll(async () => {
      const classes = scratch();
      const source = join(import.meta.dirname, '../../services/NoSegmentSettings.java');
      execFileSync('javac', ['-proc:none', '-cp', join(JARS, '*'), '-d', classes, source]);
      broker = await startBroker({
        classes,
        properties: { 'create.topic.policy.class.name': 'NoSegmentSettings' },
      });
    });
    afterAll(async () => {
      await killServers();
      await broker?.remove();
    });

    it('records count after any topic is replaced under a running server, with fewer or more partitions', async () => {
      const { start, replace, topic } = pipeline();
      const server = await start();
      let sent = 0;
      const rounds = [
        {},
        { cleaned: 1 },
        { featurized: 5, feedback: 1, alerts: 1 },
        { paired: 2, scored: 1, rejected: 1 },
      ];
      for (const round of rounds) {
        for (const [name, partitions] of Object.entries(round)) await replace(name, partitions);
        const records = [...many(sent, 20), { about: `${sent}-0`, choice: 'a' }, 'not JSON'];
        await server.post(records);
        sent += records.length;
        await server.read(sent);
      }
      const { records, votes, gaps } = await server.summary();
      expect([records, votes.joined]).toEqual([{ read: 88, accepted: 84, duplicate: 0, rejected: 4 }, 4]);
      expect(gaps).toContainEqual(
        expect.objectContaining({ stream: `${topic('cleaned')}/2`, deleted: true }),
      );
      expect(await server.stop()).toBe(0);
    });

    it('records without ids count in each new `records`, also one that is refilled past the old offsets', async () => {
      const { start, send, replace, read, topic } = pipeline({ 'kafka.jsonScores': true });
      let [retrainer, others] = await Promise.all([start(['retrain']), start(UPSTREAM)]);
      await send([...unnamed('same', 'first'), 'not JSON']);
      await retrainer.read(3);
      await replace('records');
      await send([...unnamed('same', 'second'), 'not JSON', ...unnamed('past')]);
      await retrainer.read(7);
      await Promise.all([others.stop(), retrainer.stop()]);
      await replace('records', 2);
      await replace('state');
      await send([...unnamed('same', 'third'), 'not JSON', ...unnamed('past', 'further')]);
      retrainer = await start();
      expect((await retrainer.read(12)).records).toEqual({
        read: 12,
        accepted: 9,
        duplicate: 0,
        rejected: 3,
      });
      const ids = (await read('scored-json', '%k')).trim().split('\n');
      expect(ids.filter((id) => !id.includes('@')).sort()).toEqual(
        [0, 1].map((i) => `${topic('records')}/0/${i}`),
      );
      await retrainer.stop();
    });

    it('`state` and `models` are filled again, running or stopped, and a store of other topics is refused', async () => {
      const { settings, start, send, replace, read } = pipeline();
      let server = await start();
      await send([...simulateTraffic({ count: 400, shapes: ['comparison'] })]);
      const pinned = (await server.settled(400)).models.find(({ starter }) => !starter).id;
      await server.call('/v1/admin/pin', JSON.stringify({ model: pinned }));
      const refilled = () =>
        until(
          async () =>
            (await read('models', '%k')).includes('scoring') && /^head$/m.test(await read('state', '%k')),
        );
      for (const name of ['state', 'models']) await replace(name);
      await refilled();
      await server.stop();
      for (const name of ['state', 'models']) await replace(name);
      server = await start(['retrain']);
      await server.stop();
      server = await start(['retrain'], { 'serve.data': scratch() });
      expect((await server.summary()).model).toMatchObject({ id: pinned, pinned: true });
      await server.stop();

      await replace('state');
      await (await start(['retrain'], { 'serve.data': scratch() })).stop();
      const stale = spawnServer(settings);
      expect([await stale.exited, stale.lines.join()]).toEqual([1, expect.stringContaining('[store-ahead]')]);
    });

    it('what another process missed, by retention or by deletion, is in the gaps', async () => {
      const { start, send, replace, topic, committed } = pipeline({ 'kafka.partitions': 1 });
      let [retrainer, others] = await Promise.all([start(['retrain']), start(UPSTREAM)]);
      await send(many('a', 2));
      await retrainer.read(2);
      for (const operator of ['clean', 'featurize']) await committed(operator);
      await others.stop();
      await send(many('expired', 3));
      await expire(broker.address, topic('records'));
      for (const record of many('deleted', 2)) await retrainer.post([record]);
      const offsets = await withAdmin(broker.address, (admin) => admin.fetchTopicOffsets(topic('cleaned')));
      const to = Number(offsets[0].high);
      await retrainer.stop();
      await replace('cleaned');
      others = await start(UPSTREAM);
      await others.stop();
      retrainer = await start(['retrain']);
      expect((await gapsOf(retrainer, 2)).toSorted((x, y) => x.stream.localeCompare(y.stream))).toEqual([
        { stream: `${topic('cleaned')}/0`, from: to - 2, to, deleted: true, operator: 'featurize' },
        { stream: `${topic('records')}/0`, from: 2, to: 5 },
      ]);
      expect(await retrainer.metrics()).toMatch(/^plumbline_store_gap_messages 5$/m);
      await retrainer.stop();
    });

    it("neither the history of another team's topic nor a transaction's marker is a gap", async () => {
      const { start } = pipeline({ 'kafka.inputs': 'theirs' });
      await withAdmin(broker.address, (admin) =>
        admin.createTopics({ topics: [{ topic: 'theirs' }], waitForLeaders: false }),
      );
      const send = (records) =>
        kcat(broker.address, ['-P', '-t', 'theirs', '-X', 'transactional.id=theirs'], jsonLines(records));
      await kcat(broker.address, ['-P', '-t', 'theirs'], jsonLines(many('old', 3)));
      await expire(broker.address, 'theirs');
      const server = await start();
      for (const name of ['a', 'b']) await send(many(name, 2));
      expect(await server.read(4)).toMatchObject({ gaps: [], records: { accepted: 4 } });
      await server.stop();
    });

    it('a bad message in any topic is one rejection and is never quoted; a later format stops the process', async () => {
      const { settings, start, send, write, read, topic } = pipeline({ 'kafka.partitions': 1 });
      let server = await start();
      await send([comparison('c1')]);
      await server.read(1);
      const copyOf = async (name) => {
        const consumer = createClient(parseConfig({ kafka: { brokers: [broker.address] } })).consumer({
          groupId: topic(`copy-${name}`),
          maxWaitTimeInMs: 100,
        });
        await consumer.subscribe({ topic: topic(name), fromBeginning: true });
        const first = new Promise((resolve) =>
          consumer.run({ eachMessage: async ({ message }) => resolve(message) }),
        );
        const { value, headers } = await first.finally(() => consumer.disconnect());
        return { key: 'scoring', value, headers };
      };
      const [cleaned, paired] = await Promise.all([copyOf('cleaned'), copyOf('paired')]);
      const other = rejectedLayout.batch([{ origin: SECRET, line: 0, sequence: 0, code: '', reason: '' }]);
      const bodies = [
        SECRET,
        `{"code":"${SECRET}"}`,
        'null',
        '',
        paired.value.subarray(0, 3000),
        Buffer.from(toIpc(other)),
      ];
      let bad = 0;
      for (const name of [
        'cleaned',
        'featurized',
        'paired',
        'scored',
        'feedback',
        'rejected',
        'state',
        'models',
      ]) {
        const astray = name === 'cleaned' ? paired : cleaned;
        const key = name === 'state' ? 'head' : 'scoring';
        const messages = [
          ...bodies.map((value) => ({ key, value, headers: OURS })),
          astray,
          { ...astray, headers: OURS },
        ];
        if (name === 'scored') messages.push(paired);
        await write(name, messages);
        bad += messages.length;
      }
      await server.read(1 + bad);
      await server.stop();
      const lines = [...server.lines];
      server = await start();
      await send([comparison('c2')]);
      const { records, rejections } = await until(async () => {
        const summary = await server.summary();
        return summary.records.accepted === 2 && summary;
      });
      expect([records.read, rejections]).toEqual([2 + bad, { 'bad-message': bad }]);
      expect((await read('rejected', '%s')).match(/"bad-message"/g)).toHaveLength(bad);

      await write('models', [{ key: 'scoring', value: SECRET, headers: { 'plumbline.format': '2' } }]);
      const again = spawnServer({ ...settings, 'serve.operators': 'score' });
      expect(await Promise.all([server.exited, again.exited])).toEqual([1, 1]);
      for (const one of [server, again]) expect(one.lines.join()).toContain('[newer-format]');
      expect([...lines, ...server.lines, ...again.lines].join()).not.toContain(SECRET);
    });

    it('other metric settings show in the log, in /metrics and in `check`', async () => {
      const { settings, start } = pipeline();
      const stemming = { 'rouge.stem': !parseConfig({}).rouge.stem };
      const [server, odd] = await Promise.all([start(['score']), start(['featurize'], stemming)]);
      const gauge = async () =>
        Number((await server.metrics()).match(/^plumbline_operator_mismatched_metrics\S+ (\d+)/m)[1]);
      await until(async () => (await gauge()) > 0);
      expect(server.logged('metric settings differ')[0].cause).toMatch(/featurize differs in .*rouge_1/);
      const { code, stdout } = await plumbline(['check', '--profile', 'fast', ...flagsFor(settings)]);
      expect([code, stdout]).toEqual([
        1,
        expect.stringMatching(/featurize differs in .*\n.*\[metric-mismatch\]/),
      ]);
      await odd.stop();
      await until(async () => (await gauge()) === 0);
      await server.stop();
    });

    it('a deleted topic makes the server unready until it is back, and a lasting refusal stops it', async () => {
      const { start, send, topic } = pipeline();
      const server = await start();
      await withAdmin(broker.address, (admin) => admin.deleteTopics({ topics: [topic('paired')] }));
      await until(async () => (await (await server.fetch('/readyz')).json()).status === 'kafka-unavailable');
      await send([comparison('c1')]);
      await server.read(1);
      await until(async () => (await server.fetch('/readyz')).ok);

      // A compacted topic takes no message without a key.
      const configEntries = [{ name: 'cleanup.policy', value: 'compact' }];
      const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic('scored'), configEntries }];
      await withAdmin(broker.address, (admin) => admin.alterConfigs({ resources }));
      await send([comparison('c2')]);
      expect([await server.exited, server.lines.join()]).toEqual([
        1,
        expect.stringContaining('[kafka-refused]'),
      ]);
      expect(server.lines.join()).not.toContain('Cannot reach Kafka');
    });

    it('topics are created where the segments may not be set', async () => {
      const { settings, start, send } = pipeline({ 'kafka.prefix': 'managed' });
      const topics = [{ topic: 'managed.x', configEntries: [{ name: 'segment.ms', value: '1000' }] }];
      await expect(withAdmin(broker.address, (admin) => admin.createTopics({ topics }))).rejects.toThrow();
      const server = await start();
      await send([comparison('c1')]);
      await server.read(1);
      const { stdout } = await plumbline(['check', '--profile', 'fast', ...flagsFor(settings)]);
      expect(stdout).toMatch(/ok +topics +all \d+ exist/);
      await server.stop();
    });
  });
