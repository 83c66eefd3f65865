// A seed chooses the faults; their timing is the machine's. For a long run: FAULT_SEEDS=1,2,3 FAULT_STEPS=30.
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { seededRandom } from '../../lib/statistics/random.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { topologyFor } from '../../topologies/graph.ts';
import { createClient } from '../../topologies/kafka/client.ts';
import { Metadata } from '../../topologies/kafka/metadata.ts';
import { comparison, QUICK } from '../services/figures.ts';
import { expire, freshTopics, kcat, lacksBroker, recreate, useBroker, withAdmin } from '../services/kafka.ts';
import { jsonLines, killServers, startServer, TIMEOUTS, until } from '../services/server.ts';
import { scratch } from '../support/cli.ts';
import { lacksProgram } from '../support/needs.ts';

const SEEDS = (process.env.FAULT_SEEDS ?? '1').split(',').map(Number);
const STEPS = Number(process.env.FAULT_STEPS ?? 7);
const NODES = topologyFor({ config: parseConfig({}), metrics: [] }).nodes;
const READ = [...new Set(NODES.flatMap(({ reads }) => reads))];

vi.setConfig({ ...TIMEOUTS, testTimeout: TIMEOUTS.testTimeout + STEPS * 30_000 });

/** The processes under test, the records that they acknowledged, and the faults that both runtimes can have. */
async function embedded(random, more = {}, shares = [[]]) {
  const settings = { ...QUICK, 'batch.rows': 8, 'serve.data': scratch(), ...more };
  const start = (i) => startServer({ ...settings, 'serve.operators': shares[i] });
  const servers = await Promise.all(shares.map((_, i) => start(i)));
  const pick = (items) => items[Math.floor(random() * items.length)];
  const counts = { resent: 0, bad: 0, badAtRisk: 0 };
  /** By a mark that the record's rows carry in every topic. */
  const acknowledged = new Map();
  let made = 0;

  function makeRecords(count) {
    return Array.from({ length: count }, () => {
      const id = `mark-${made++}-`;
      const output = { id, request: `r${made >> 3}`, text: `Text ${made}.`, source: 'Fog.' };
      const vote = { id, about: 'absent', choice: 'a' };
      return pick([comparison(id, { choice: 'a' }), output, ...(random() < 0.5 ? [vote] : [])]);
    });
  }
  async function post(records) {
    const server = pick(servers);
    const failed = (error) => {
      counts.resent += records.length;
      throw error;
    };
    await until(() => server.post(records).catch(failed));
  }
  async function restart(signal) {
    const i = pick([...servers.keys()]);
    const code = await servers[i].stop(signal);
    expect(code, servers[i].lines.slice(-3).join('\n')).toBe(signal === 'SIGTERM' ? 0 : signal);
    servers[i] = await start(i);
  }
  return {
    servers,
    pick,
    counts,
    acknowledged,
    makeRecords,
    async traffic() {
      const records = makeRecords(40);
      await post(records);
      for (const record of records) acknowledged.set(record.id, record);
    },
    faults: {
      kill: () => restart('SIGKILL'),
      restart: () => restart('SIGTERM'),
      async redeliver() {
        const records = [...acknowledged.values()].slice(-30).filter(({ request, a }) => !(request && a));
        counts.resent += records.length;
        await post(records);
      },
      async badRecord() {
        await until(() => pick(servers).post([{ id: 'bad', text: 7 }]));
      },
    },
    /** Resolves once all input has been processed. */
    drained: () => until(async () => !/^plumbline_operator_lag\S* [1-9]/m.test(await servers[0].metrics())),
    reportedLost: async () => new Set(),
  };
}

async function kafka(random, { address }) {
  const settings = {
    ...freshTopics({ address }),
    'kafka.sessionTimeout': process.env.KAFKA_BROKERS ? '6s' : '3s',
  };
  const base = await embedded(random, settings, [
    ['pair', 'retrain'],
    ['clean', 'featurize', 'score'],
  ]);
  const { servers, pick, counts, acknowledged } = base;
  const topic = (name) => `${settings['kafka.prefix']}.${name}`;
  const replaced = new Set();
  /** Where each mark was when its message was removed, and all gaps so far: the summary keeps only the latest. */
  const removed = [];
  const gaps = new Map();

  async function originOf(name) {
    if (!replaced.has(name)) return topic(name);
    const metadata = new Metadata(createClient(parseConfig({ kafka: { brokers: [address] } })), [
      topic(name),
    ]);
    const topics = await metadata.topics().finally(() => metadata.close());
    return `${topic(name)}@${topics.get(topic(name)).id}`;
  }
  async function collectGaps() {
    for (const gap of (await servers[0].summary()).gaps)
      gaps.set(`${gap.stream} ${gap.deleted ?? gap.from}`, gap);
  }
  /** The processes are frozen meanwhile, so that exactly what the topic held is known. */
  async function remove(name, how) {
    for (const { pid } of servers) process.kill(pid, 'SIGSTOP');
    await pause(200);
    const origin = await originOf(name);
    const args = ['-C', '-e', '-t', topic(name), '-X', 'fetch.wait.max.ms=20', '-f', '<<<%p %o %s'];
    for (const message of (await kcat(address, args)).split('<<<').slice(1)) {
      const [partition, offset] = message.split(' ', 2).map(Number);
      removed.push({ stream: `${origin}/${partition}`, offset, marks: message.match(/mark-\d+-/g) ?? [] });
    }
    counts.badAtRisk = counts.bad;
    await how();
    for (const { pid } of servers) process.kill(pid, 'SIGCONT');
    return origin;
  }
  async function traffic() {
    const named = base.makeRecords(30);
    const unnamed = base.makeRecords(10).map(({ id }) => comparison(undefined, { request: id }));
    const [origin, partitions] = await Promise.all([
      originOf('records'),
      withAdmin(address, (admin) => admin.fetchTopicOffsets(topic('records'))),
    ]);
    const { partition, high } = pick(partitions.toSorted((x, y) => x.partition - y.partition));
    await kcat(
      address,
      ['-P', '-t', topic('records'), '-p', String(partition)],
      jsonLines([...unnamed, ...named]),
    );
    for (const record of named) acknowledged.set(record.id, record);
    for (const [i, record] of unnamed.entries())
      acknowledged.set(record.request, { ...record, id: `${origin}/${partition}/${Number(high) + i}` });
    await base.traffic();
  }
  const isDrained = async (admin, { name, reads }) => {
    const commits = await admin.fetchOffsets({ groupId: topic(name) });
    for (const input of reads.map(topic)) {
      for (const { partition, low, high } of await admin.fetchTopicOffsets(input)) {
        const commit = commits
          .find((one) => one.topic === input)
          ?.partitions.find((one) => one.partition === partition);
        if (low !== high && Number.parseInt(commit?.metadata, 10) !== Number(high)) return false;
      }
    }
    return true;
  };
  return {
    ...base,
    traffic,
    faults: {
      ...base.faults,
      async recreate() {
        const name = pick([...READ, 'state', 'models']);
        const partitions = pick(['feedback', 'rejected', 'state', 'models'].includes(name) ? [1] : [1, 2, 4]);
        const origin = await remove(name, () => recreate(address, topic(name), partitions));
        replaced.add(name);
        await traffic();
        // A topic that comes and goes before any process has seen it cannot be reported.
        if (READ.includes(name)) await until(() => collectGaps().then(() => gaps.has(`${origin}/0 true`)));
      },
      async expire() {
        const name = pick(READ);
        await remove(name, () => expire(address, topic(name)));
      },
      async badMessage() {
        const name = pick([...READ.slice(1), 'state', 'models']);
        await kcat(
          address,
          ['-P', '-t', topic(name), '-k', 'head', '-H', 'plumbline.format=1'],
          '{"no":1}\n',
        );
        counts.bad++;
      },
    },
    async drained() {
      // The last node twice, since it also reads what it writes.
      for (const node of [...NODES, NODES.at(-1)])
        await until(() => withAdmin(address, (admin) => isDrained(admin, node)));
    },
    async reportedLost() {
      await collectGaps();
      const isReported = ({ stream, offset }) =>
        [...gaps.values()].some(
          (gap) => gap.stream === stream && offset >= gap.from && (gap.deleted || offset < gap.to),
        );
      return new Set(removed.filter(isReported).flatMap(({ marks }) => marks));
    },
  };
}

for (const [name, open] of Object.entries({ embedded, kafka })) {
  describe.skipIf(name === 'kafka' && (lacksBroker() || lacksProgram('kcat')))(name, () => {
    const broker = name === 'kafka' ? useBroker() : undefined;
    afterAll(killServers);

    it.concurrent.each(SEEDS)(
      'counts each acknowledged record once, or reports it lost: seed %i',
      async (seed) => {
        const random = seededRandom(seed);
        const { servers, faults, traffic, drained, reportedLost, acknowledged, counts } = await open(
          random,
          broker,
        );
        const done = [];
        // Every kind of fault comes once before any comes again.
        for (let left = []; done.length < STEPS; ) {
          if (left.length === 0) left = Object.keys(faults);
          const [fault] = left.splice(Math.floor(random() * left.length), 1);
          await traffic();
          await faults[fault]();
          done.push(fault);
        }
        await traffic();
        await drained();
        await until(
          async () =>
            ((await servers[0].summary()).rejections['bad-message'] ?? 0) >= counts.bad - counts.badAtRisk,
        );
        const { records, rejections } = await servers[0].summary();

        // The receipt for a known id with other content is a conflict, which shows what the store has counted.
        const probes = [...acknowledged.values()].map((record) => ({ ...record, rater: 'probe' }));
        const receipt = await until(() => servers[0].post(probes));
        const counted = new Set(
          receipt.rejections.flatMap(({ code, line }) => (code === 'id-conflict' ? line - 1 : [])),
        );
        const missing = [...acknowledged.keys()].filter((_, i) => !counted.has(i));
        await until(async () => {
          const lost = await reportedLost();
          expect(
            missing.filter((mark) => !lost.has(mark)),
            done.join(),
          ).toEqual([]);
          return true;
        });
        expect(records.accepted).toBe(counted.size);
        expect(records.duplicate).toBeLessThanOrEqual(counts.resent);
        expect(rejections['id-conflict']).toBeUndefined();
        expect(rejections['bad-message'] ?? 0).toBeLessThanOrEqual(counts.bad);
        const figures = {
          acknowledged: acknowledged.size,
          lost: missing.length,
          ...records,
          rejections,
          ...counts,
        };
        console.log(name, seed, `${done.length} faults`, JSON.stringify(figures));
        for (const server of servers) expect(await server.stop()).toBe(0);
      },
    );
  });
}
