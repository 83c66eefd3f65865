import kafkajs, { type Message, type Producer } from 'kafkajs';

/** Under a broker's default limit, so that only a single large message ever needs a higher one. */
export const REQUEST_BYTES = 900_000;
const MESSAGE_OVERHEAD = 150;

/** Sends messages in order, in as many requests as it takes: kafkajs does not split a large one. */
export async function produce(producer: Producer, topic: string, messages: Message[]): Promise<void> {
  // Bytes are records or batches, for our own operators. Text is for other teams, whose clients may lack snappy.
  const { Snappy, None } = kafkajs.CompressionTypes;
  const compression = Buffer.isBuffer(messages[0]?.value) ? Snappy : None;
  for (let start = 0, end = 0; start < messages.length; start = end) {
    for (let bytes = 0; end < messages.length; end++) {
      bytes += Buffer.byteLength(messages[end].value ?? '') + MESSAGE_OVERHEAD;
      if (bytes > REQUEST_BYTES && end > start) break;
    }
    await producer.send({ topic, messages: messages.slice(start, end), acks: -1, compression });
  }
}
