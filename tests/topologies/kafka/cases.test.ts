import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { createClient } from '../../../topologies/kafka/client.ts';
import { comparison, QUICK } from '../../services/figures.ts';
import { freshTopics, kcat, lacksOwnBroker, messagesIn } from '../../services/kafka.ts';
import { type Broker, startBroker } from '../../services/kafka-broker.ts';
import { flagsFor, jsonLines, killServers, startServer, TIMEOUTS, until } from '../../services/server.ts';
import { plumbline, scratch } from '../../support/cli.ts';
import { lacksProgram } from '../../support/needs.ts';

vi.setConfig(TIMEOUTS);

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];

describe.skipIf(lacksOwnBroker() || lacksProgram('kcat'))('what other clients write to Kafka', () => {
  let broker: Broker;
  let server: Awaited<ReturnType<typeof startServer>>;
  let topic: (name: string) => string;
  let read = 0;

  const produce = (name, records, ...args) =>
    kcat(broker.address, ['-P', '-t', name, ...args], jsonLines(records));
  async function createTopics(topics) {
    const admin = createClient(parseConfig({ kafka: { brokers: [broker.address] } })).admin();
    await admin.connect();
    await admin.createTopics({ topics, waitForLeaders: false }).finally(() => admin.disconnect());
  }
  /** What the next `count` messages add to the summary's counts. */
  async function added(count, send) {
    const before = await server.read(read);
    await send();
    read += count;
    const { records, votes } = await server.read(read);
    const { accepted, rejected } = before.records;
    return {
      accepted: records.accepted - accepted,
      rejected: records.rejected - rejected,
      joined: votes.joined - before.votes.joined,
    };
  }

  beforeAll(async () => {
    broker = await startBroker();
    // The broker packs these topics itself, so they show how Java clients frame each codec.
    await createTopics(
      CODECS.map((value) => ({
        topic: `java-${value}`,
        configEntries: [{ name: 'compression.type', value }],
      })),
    );
    const inputs = ['votes', ...CODECS.map((codec) => `java-${codec}`)];
    const settings = { ...QUICK, ...freshTopics(broker), 'kafka.inputs': inputs, 'kafka.jsonScores': true };
    topic = (name) => `${settings['kafka.prefix']}.${name}`;
    server = await startServer({ ...settings, 'serve.data': scratch() });
  });
  afterAll(async () => {
    await killServers();
    await broker?.remove();
  });

  it.each(CODECS)('%s is read, as librdkafka and as Java write it', async (codec) => {
    const records = (client) => Array.from({ length: 400 }, (_, i) => comparison(`${client}-${codec}-${i}`));
    const send = async () => {
      await produce(topic('records'), records('c'), '-z', codec);
      await produce(`java-${codec}`, records('java'));
    };
    expect(await added(800, send)).toMatchObject({ accepted: 800, rejected: 0 });
  });

  it('a null value and bytes that are not JSON are rejected, and the partition moves on', async () => {
    const input = Buffer.concat([
      Buffer.from('k|\nk|\xff\xfe\nk|plain words\nk|', 'latin1'),
      Buffer.from(jsonLines([comparison('after')])),
    ]);
    const send = () => kcat(broker.address, ['-P', '-t', 'votes', '-p', '1', '-K|', '-Z'], input);
    expect(await added(4, send)).toMatchObject({ accepted: 1, rejected: 3 });
    const rejections = await messagesIn(broker.address, topic('rejected'));
    expect(rejections.map(({ origin, line, code }) => [origin, line, code])).toEqual([
      ['votes/1', 0, 'bad-json'],
      ['votes/1', 1, 'not-utf8'],
      ['votes/1', 2, 'bad-json'],
    ]);
  });

  it('JSON in the frame of a Schema Registry is read, and Avro in that frame is rejected', async () => {
    const framed = (body) => Buffer.concat([Buffer.of(0, 0, 0, 1, 200), Buffer.from(body)]);
    const input = Buffer.concat([framed(jsonLines([comparison('framed')])), framed([4, 0xc3, 0x28])]);
    const send = () => kcat(broker.address, ['-P', '-t', 'votes', '-p', '1'], input);
    expect(await added(2, send)).toMatchObject({ accepted: 1, rejected: 1 });
  });

  it('thirty 50 KB records pass, and one of 2 MB is rejected by position', async () => {
    const noise = (bytes) =>
      randomBytes(bytes / 2)
        .toString('hex')
        .replace(/.{9}/g, '$& ');
    const records = Array.from({ length: 30 }, (_, i) =>
      comparison(`wide-${i}`, { request: 'one', source: noise(50_000) }),
    );
    records.push(comparison('huge', { source: noise(2_000_000) }));
    const send = () => produce('votes', records, '-p', '2', '-X', 'message.max.bytes=5000000');
    expect(await added(31, send)).toMatchObject({ accepted: 30, rejected: 1 });
    const rejection = (await messagesIn(broker.address, topic('rejected'))).at(-1);
    expect(rejection).toMatchObject({ origin: 'votes/2', line: 30, code: 'record-too-large' });
    expect(JSON.stringify(rejection).length).toBeLessThan(500);
  });

  it('outputs and votes from clients with different partitioners all join', async () => {
    const requests = Array.from({ length: 20 }, (_, i) => `r${i}`);
    const outputs = (system) =>
      requests.map(
        (request) =>
          `${request}|${JSON.stringify({ id: `${request}-${system}`, request, system, text: `By ${system}.`, source: 'Fog.' })}`,
      );
    const votes = requests.map((request) => ({ about: [`${request}-v1`, `${request}-v2`], choice: 'a' }));
    const send = async () => {
      await produce('votes', votes, '-p', '0');
      await produce(topic('records'), outputs('v1'), '-K|', '-X', 'partitioner=murmur2');
      await produce(topic('records'), outputs('v2'), '-K|', '-X', 'partitioner=fnv1a');
    };
    expect(await added(60, send)).toEqual({ accepted: 60, rejected: 0, joined: 20 });
    await until(
      async () =>
        (await messagesIn(broker.address, topic('scored-json'))).filter(({ about }) => about).length === 20,
    );
  });

  it('the JSON copy has a score for each comparison', async () => {
    await added(1, () => produce(topic('records'), [comparison('copied')]));
    const copy = await until(async () =>
      (await messagesIn(broker.address, topic('scored-json'))).find(({ id }) => id === 'copied'),
    );
    const { probabilityA, reasons, model } = await server.call(
      '/v1/score',
      JSON.stringify(comparison('copied')),
    );
    expect(copy).toEqual({ id: 'copied', probabilityA, reasons, model });
  });

  it('JSON in a topic of Arrow batches is rejected, and lag returns to zero', async () => {
    expect(await added(1, () => produce(topic('paired'), [comparison('astray')]))).toMatchObject({
      rejected: 1,
    });
    await until(async () => (await server.metrics()).match(/^\S*lag\S* 0$/gm).length === 5);
  });

  it('a batch that outlasts the session causes no rebalance, and counts once', async () => {
    const metric = join(scratch(), 'slow.mjs');
    const compute = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000).length';
    writeFileSync(metric, `export default { name: 'slow', measure: () => ${compute} };`);
    const settings = {
      ...QUICK,
      ...freshTopics(broker),
      'kafka.sessionTimeout': '3s',
      customMetrics: metric,
    };
    const slow = await startServer({ ...settings, 'serve.data': scratch() });
    await produce(`${settings['kafka.prefix']}.records`, [comparison('c1'), comparison('c2')]);
    expect((await slow.read(2)).records).toEqual({ read: 2, accepted: 2, duplicate: 0, rejected: 0 });
    expect(slow.logged('joined a group').filter(({ group }) => group.endsWith('.featurize'))).toHaveLength(1);
    await slow.stop();
  });

  it('`check` finds a topic that was created wrongly', async () => {
    await createTopics([{ topic: 'theirs.models' }]);
    const check = (prefix) =>
      plumbline([
        'check',
        '--profile',
        'fast',
        ...flagsFor({ ...freshTopics(broker), 'kafka.prefix': prefix }),
      ]);
    const [theirs, fresh] = await Promise.all([check('theirs'), check('fresh')]);
    expect([theirs.code, theirs.stdout]).toEqual([
      1,
      expect.stringContaining('cleanup.policy delete, not compact'),
    ]);
    expect([fresh.code, fresh.stdout]).toEqual([0, expect.stringContaining('will create fresh.records')]);
    expect(await kcat(broker.address, ['-L'])).not.toContain('fresh.');
  });
});
