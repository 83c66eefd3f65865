import { randomUUID } from 'node:crypto';
import type { Config } from '../../schemas/config/index.ts';
import { topicsFor } from '../../schemas/topics.ts';
import { connectProducer, createClient, explain } from './client.ts';
import { produce } from './produce.ts';
import { createTopics, topicName } from './topics.ts';

export interface Sender {
  /** Resolves once every in-sync replica has the records. */
  send(jsonRecords: string[]): Promise<void>;
  close(): Promise<void>;
}

/** Writes JSON records to the `records` topic, which it creates if the pipeline has not yet. */
export async function openSender(config: Config): Promise<Sender> {
  const fail = (error: unknown): never => {
    throw explain(error, config);
  };
  const client = createClient(config);
  const topic = topicName(config, 'records');
  const admin = client.admin();
  await admin
    .connect()
    .then(() => createTopics(admin, config, new Map([[topic, topicsFor([]).records]])))
    .catch(fail)
    .finally(() => admin.disconnect());
  const producer = await connectProducer(client).catch(fail);
  // One key is one partition, which keeps a file's order: of two votes with no time, the later wins.
  const key = randomUUID();
  return {
    async send(jsonRecords): Promise<void> {
      const messages = jsonRecords.map((json) => ({ key, value: Buffer.from(json) }));
      await produce(producer, topic, messages).catch(fail);
    },
    close: () => producer.disconnect(),
  };
}
