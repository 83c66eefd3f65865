import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { comparison, QUICK } from '../../services/figures.ts';
import { freshTopics, lacksOwnBroker, withAdmin } from '../../services/kafka.ts';
import { type Broker, startCluster } from '../../services/kafka-broker.ts';
import { flagsFor, killServers, startServer, TIMEOUTS, until } from '../../services/server.ts';
import { plumbline, scratch } from '../../support/cli.ts';

vi.setConfig(TIMEOUTS);

describe.skipIf(lacksOwnBroker())('three brokers', () => {
  let brokers: Broker[] = [];
  beforeAll(async () => {
    brokers = await startCluster();
    const cluster = () => withAdmin(brokers[0].address, (admin) => admin.describeCluster());
    await until(async () => (await cluster()).brokers.length === 3);
  });
  afterAll(async () => {
    await killServers();
    await Promise.all(brokers.map((broker) => broker.remove()));
  });

  it('lose no acknowledged record with one killed, and acknowledge none with two', async () => {
    // The broker that will be killed is the only one that the server is told of.
    const settings = { ...QUICK, ...freshTopics(brokers[1]), 'serve.data': scratch() };
    const alerts = `${settings['kafka.prefix']}.alerts`;
    const topics = [{ topic: alerts, replicationFactor: 3, numPartitions: 1 }];
    await withAdmin(brokers[0].address, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
    const server = await startServer(settings);
    const fault = `${alerts} has min.insync.replicas 1 with 3 replicas, not 2`;
    const { code, stdout } = await plumbline(['check', '--profile', 'fast', ...flagsFor(settings)]);
    expect([code, stdout.match(/FAIL +topics +(.*)/)[1]]).toEqual([1, `${fault}.`]);
    expect(server.logged(fault)).toHaveLength(1);

    for (let round = 0; round < 20; round++) {
      if (round === 8) brokers[1].kill();
      const records = Array.from({ length: 10 }, (_, i) => comparison(`c-${round}-${i}`));
      await until(() => server.post(records));
    }
    await until(async () => (await server.summary()).records.accepted === 200);
    expect((await server.summary()).gaps).toEqual([]);
    await until(async () => (await server.fetch('/readyz')).ok);

    await brokers[2].kill();
    await until(async () => {
      const { topics } = await withAdmin(brokers[0].address, (admin) => admin.fetchTopicMetadata());
      return topics.every(({ partitions }) => partitions.every(({ isr }) => isr.length === 1));
    });
    await expect(server.post([comparison('lone')])).rejects.toMatchObject({ status: 503 });
    await until(async () => (await server.fetch('/readyz')).status === 503);
  });
});
