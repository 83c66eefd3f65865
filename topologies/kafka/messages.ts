// How each topic's batches become Kafka messages, and back.
import type { RecordBatch } from 'apache-arrow';
import type { KafkaMessage, Message } from 'kafkajs';
import { readPayload } from '../../operators/clean/payload.ts';
import type { Context } from '../../operators/operator.ts';
import { word } from '../../schemas/arrow/columns.ts';
import { fromIpc, toIpc } from '../../schemas/arrow/ipc.ts';
import { BATCH_FORMAT, FORMAT_KEY, fieldOf } from '../../schemas/arrow/layout.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { EntryRow, Position, RawRow, RejectedRow } from '../../schemas/rows.ts';
import { type Batches, concatenate, type Topic, type Topics } from '../../schemas/topics.ts';
import { REQUEST_BYTES } from './produce.ts';

const ROWS = 'plumbline.rows';

export interface Delivery {
  topic: Topic;
  /** `topic/partition`, with the topic's name in Kafka. */
  stream: string;
  messages: readonly KafkaMessage[];
}

export function rowsIn({ headers }: KafkaMessage): number {
  return Number(String(headers?.[ROWS])) || 1;
}

export function offsetAfter(messages: readonly KafkaMessage[]): number {
  return Number(messages[messages.length - 1].offset) + 1;
}

function jsonMessage(key: string | null, json: string | null): Message {
  return { key, value: json, headers: { [FORMAT_KEY]: String(BATCH_FORMAT) } };
}

export function entriesIn(messages: readonly KafkaMessage[]): EntryRow[] {
  return messages
    .filter(isOurs)
    .map(({ key, value }) => ({ key: String(key), value: value?.toString() ?? null }));
}

function isOurs({ headers }: KafkaMessage): boolean {
  const format = Number(String(headers?.[FORMAT_KEY]));
  if (format > BATCH_FORMAT)
    throw new PlumblineError('newer-format', `A message has format ${format}; we read ${BATCH_FORMAT}.`);
  return format > 0;
}

function positionOf(stream: string, { offset }: KafkaMessage): Position {
  return { origin: stream, line: Number(offset), sequence: Number(offset) };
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
  readonly #topics: Topics;
  readonly #context: Context;

  constructor(topics: Topics, context: Context) {
    this.#topics = topics;
    this.#context = context;
  }

  encode(topic: Topic, batch: RecordBatch): Message[] {
    const { message, layout } = this.#topics[topic];
    if (message === 'json') return layout.rows(batch).map((row) => jsonMessage(null, JSON.stringify(row)));
    if (message === 'entry') return entryLayout.rows(batch).map(({ key, value }) => jsonMessage(key, value));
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
    return [{ value, headers: { [FORMAT_KEY]: String(BATCH_FORMAT), [ROWS]: String(batch.numRows) } }];
  }

  /** One batch per topic, and a rejection for each message that another program wrote to a topic of ours. */
  decode(deliveries: readonly Delivery[]): { input: Batches; foreign: RejectedRow[] } {
    const foreign: RejectedRow[] = [];
    const parts: Batches[] = [];
    for (const { topic, stream, messages } of deliveries) {
      const { message: kind, layout } = this.#topics[topic];
      const rows: object[] = [];
      for (const message of messages) {
        if (kind === 'record') rows.push(this.#rawRow(stream, message));
        else if (!message.value || !isOurs(message)) {
          const reason = 'The message was not written by Plumbline.';
          foreign.push({ ...positionOf(stream, message), code: 'bad-message', reason });
        } else if (kind === 'arrow') parts.push({ [topic]: fromIpc(message.value) });
        else rows.push(kind === 'json' ? JSON.parse(message.value.toString()) : entriesIn([message])[0]);
      }
      if (rows.length > 0) parts.push({ [topic]: layout.batch(rows) });
    }
    const topics = [...new Set(deliveries.map(({ topic }) => topic))];
    return { input: concatenate(parts, topics, this.#topics), foreign };
  }

  #rawRow(stream: string, message: KafkaMessage): RawRow {
    const { config, now } = this.#context;
    const written = Number(message.timestamp);
    return {
      ...positionOf(stream, message),
      ...readPayload(message.value, config),
      positionId: `${stream}/${message.offset}`,
      traced: null,
      // The producer sets the timestamp, and may have no clock or a wrong one.
      received: written > 0 ? Math.min(written, now()) : now(),
    };
  }
}
