import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Message, type Producer, type ProducerRecord, type RecordMetadata } from 'kafkajs';
import { isTransient } from './client.ts';

/** Under a broker's default limit, so that only a single large message ever needs a higher one. */
export const REQUEST_BYTES = 900_000;
const MESSAGE_OVERHEAD = 150;

/** Milliseconds for which a request is repeated, which is enough for a new leader or a new topic to be known. */
const PATIENCE = 3000;

async function send(producer: Producer, record: ProducerRecord): Promise<RecordMetadata[]> {
  for (const deadline = performance.now() + PATIENCE; ; await sleep(200)) {
    try {
      return await producer.send(record);
    } catch (error) {
      if (!isTransient(error) || performance.now() > deadline) throw error;
    }
  }
}

/**
 * Sends messages in order, in as many requests as it takes: kafkajs does not split a large one. Returns, for each
 * partition that was named, the offset after its last message.
 */
export async function produce(
  producer: Producer,
  topic: string,
  messages: Message[],
): Promise<Map<number, number>> {
  const ends = new Map<number, number>();
  // Bytes are records or batches, for our own operators. Text is for other teams, whose clients may lack snappy.
  const { Snappy, None } = kafkajs.CompressionTypes;
  const compression = Buffer.isBuffer(messages[0]?.value) ? Snappy : None;
  for (let start = 0, end = 0; start < messages.length; start = end) {
    for (let bytes = 0; end < messages.length; end++) {
      bytes += Buffer.byteLength(messages[end].value ?? '') + MESSAGE_OVERHEAD;
      if (bytes > REQUEST_BYTES && end > start) break;
    }
    const part = messages.slice(start, end);
    for (const { partition, baseOffset } of await send(producer, {
      topic,
      messages: part,
      acks: -1,
      compression,
    }))
      ends.set(partition, Number(baseOffset) + part.filter((one) => one.partition === partition).length);
  }
  return ends;
}
