// How each topic's batches become Kafka messages, and back.
import { crc32 } from 'node:zlib';
import type { RecordBatch } from 'apache-arrow';
import type { KafkaMessage, Message } from 'kafkajs';
import { readPayload } from '../../operators/clean/payload.ts';
import type { Context } from '../../operators/operator.ts';
import { word } from '../../schemas/arrow/columns.ts';
import { fromIpc, toIpc } from '../../schemas/arrow/ipc.ts';
import { BATCH_FORMAT, FORMAT_KEY, fieldOf } from '../../schemas/arrow/layout.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { hasErrorCode, PlumblineError } from '../../schemas/errors/index.ts';
import type { EntryRow, Position, RawRow, RejectedRow } from '../../schemas/rows.ts';
import { type Batches, concatenate, type Topic } from '../../schemas/topics.ts';
import type { Topology } from '../topology.ts';
import { REQUEST_BYTES } from './produce.ts';
import { checkBatch, rejectedRow } from './shapes.ts';

const ROWS = 'plumbline.rows';
const CHECKSUM = 'plumbline.checksum';
/** Schema Registry's serializers put a zero byte and a schema's id before the JSON. */
const SCHEMA_FRAME = 5;

type Part = string | Buffer | null | undefined;

export interface Delivery {
  topic: Topic;
  /** `topic/partition`, with the topic's name in Kafka. */
  stream: string;
  /** The same, but never that of an earlier topic with this name. */
  origin: string;
  messages: readonly KafkaMessage[];
}

export function rowsIn({ headers }: KafkaMessage): number {
  return Number(String(headers?.[ROWS])) || 1;
}

export function offsetAfter(messages: readonly KafkaMessage[]): number {
  return Number(messages[messages.length - 1].offset) + 1;
}

/** It covers the topic too, since several topics have one layout. */
function checksumOf(topic: Topic, key: Part, value: Part): string {
  return String(crc32(value ?? '', crc32(`${topic}/${key ?? ''}/`)));
}

function messageOf(topic: Topic, key: string | null, value: string | Buffer | null, headers = {}): Message {
  const checksum = checksumOf(topic, key, value);
  return { key, value, headers: { [FORMAT_KEY]: String(BATCH_FORMAT), [CHECKSUM]: checksum, ...headers } };
}

/** Returns whether a checksum vouches for the message. Throws if its headers show that it is not ours. */
function checkHeaders(topic: Topic, { headers, key, value }: KafkaMessage): boolean {
  const format = Number(String(headers?.[FORMAT_KEY]));
  if (format > BATCH_FORMAT)
    throw new PlumblineError('newer-format', `A message has format ${format}; we read ${BATCH_FORMAT}.`);
  const checksum = headers?.[CHECKSUM]?.toString();
  if (format > 0 && (checksum === undefined || checksum === checksumOf(topic, key, value)))
    return Boolean(checksum);
  throw new Error('The headers are not ours.');
}

function positionOf(origin: string, { offset }: KafkaMessage): Position {
  return { origin, line: Number(offset), sequence: Number(offset) };
}

/** Reads each message, or adds it to `foreign`. The error is dropped, because it may quote the message. */
function readEach<T>(
  { origin, messages }: Delivery,
  foreign: RejectedRow[],
  read: (message: KafkaMessage) => T,
): T[] {
  return messages.flatMap((message) => {
    try {
      return [read(message)];
    } catch (error) {
      if (hasErrorCode(error) && error.code === 'newer-format') throw error;
      const reason = 'The message is not one that Plumbline wrote to this topic.';
      foreign.push({ ...positionOf(origin, message), code: 'bad-message', reason });
      return [];
    }
  });
}

/** The nearest place to the middle that does not part a `pair` row from its output; 0 if there is none. */
function middleOf({ data, numRows }: RecordBatch): number {
  const column = fieldOf(data, 'kind');
  const kinds = column ? word().decode(column) : [];
  let cut = numRows >> 1;
  while (kinds[cut] === 'pair') cut++;
  if (cut < numRows) return cut;
  do cut--;
  while (kinds[cut] === 'pair');
  return Math.max(cut, 0);
}

export class MessageFormat {
  readonly #topology: Pick<Topology, 'topics' | 'checkEntry'>;
  readonly #context: Context;

  constructor(topology: Pick<Topology, 'topics' | 'checkEntry'>, context: Context) {
    this.#topology = topology;
    this.#context = context;
  }

  encode(topic: Topic, batch: RecordBatch): Message[] {
    const { message, layout } = this.#topology.topics[topic];
    if (message === 'json')
      return layout.rows(batch).map((row) => messageOf(topic, null, JSON.stringify(row)));
    if (message === 'entry')
      return entryLayout.rows(batch).map(({ key, value }) => messageOf(topic, key, value));
    const bytes = toIpc(batch);
    const cut = bytes.length > REQUEST_BYTES ? middleOf(batch) : 0;
    if (cut > 0) {
      const halves = [
        layout.gather([batch], [[0, 0, cut]]),
        layout.gather([batch], [[0, cut, batch.numRows]]),
      ];
      return halves.flatMap((half) => this.encode(topic, half));
    }
    const value = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return [messageOf(topic, null, value, { [ROWS]: String(batch.numRows) })];
  }

  /** One batch per topic, and a rejection for each message in a topic of ours that we did not write there. */
  decode(deliveries: readonly Delivery[]): { input: Batches; foreign: RejectedRow[] } {
    const { topics } = this.#topology;
    const foreign: RejectedRow[] = [];
    const parts = deliveries.flatMap((delivery): Batches[] => {
      const { topic, origin, messages } = delivery;
      const { message: kind, layout } = topics[topic];
      if (kind === 'arrow')
        return readEach(delivery, foreign, (one) => ({ [topic]: this.#batch(topic, one) }));
      const rows =
        kind === 'record'
          ? messages.map((one) => this.#rawRow(origin, one))
          : readEach(delivery, foreign, (one) =>
              kind === 'json' ? this.#row(topic, one) : this.#entry(topic, one),
            );
      return rows.length > 0 ? [{ [topic]: layout.batch(rows) }] : [];
    });
    return { input: concatenate(parts, [...new Set(deliveries.map(({ topic }) => topic))], topics), foreign };
  }

  /** The same for a compacted topic, as rows. */
  decodeEntries(deliveries: readonly Delivery[]): { entries: EntryRow[]; foreign: RejectedRow[] } {
    const foreign: RejectedRow[] = [];
    const entries = deliveries.flatMap((all) => readEach(all, foreign, (one) => this.#entry(all.topic, one)));
    return { entries, foreign };
  }

  #batch(topic: Topic, message: KafkaMessage): RecordBatch {
    const isVouchedFor = checkHeaders(topic, message);
    const bytes = message.value ?? Buffer.of();
    const batch = fromIpc(bytes);
    if (!isVouchedFor) checkBatch(batch, this.#topology.topics[topic].layout, bytes.length);
    return batch;
  }

  #row(topic: Topic, message: KafkaMessage): object {
    const isVouchedFor = checkHeaders(topic, message);
    const row = JSON.parse(String(message.value));
    return isVouchedFor ? row : rejectedRow.parse(row);
  }

  #entry(topic: Topic, message: KafkaMessage): EntryRow {
    const entry = { key: String(message.key), value: message.value?.toString() ?? null };
    if (!checkHeaders(topic, message)) this.#topology.checkEntry?.(topic, entry);
    return entry;
  }

  #rawRow(origin: string, message: KafkaMessage): RawRow {
    const { value } = message;
    const { config, now } = this.#context;
    const written = Number(message.timestamp);
    return {
      ...positionOf(origin, message),
      ...readPayload(
        value?.[0] === 0 && value.length > SCHEMA_FRAME ? value.subarray(SCHEMA_FRAME) : value,
        config,
      ),
      positionId: `${origin}/${message.offset}`,
      traced: null,
      // The producer sets the timestamp, and may have no clock or a wrong one.
      received: written > 0 ? Math.min(written, now()) : now(),
    };
  }
}
