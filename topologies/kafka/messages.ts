// How each topic's batches become Kafka messages, and back.
import type { RecordBatch } from 'apache-arrow';
import type { KafkaMessage, Message } from 'kafkajs';
import { readPayload } from '../../operators/clean/payload.ts';
import type { Batches, Context, Topic } from '../../operators/operator.ts';
import { fromIpc, toIpc } from '../../schemas/arrow/ipc.ts';
import { BATCH_FORMAT, entryLayout, rawLayout, rejectedLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { EntryRow, Position, RawRow, RejectedRow } from '../../schemas/rows.ts';
import { concatenate, layoutsOf } from '../batches.ts';
import { REQUEST_BYTES } from './produce.ts';

const FORMAT = 'plumbline.format';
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

export function jsonMessage(key: string | null, json: string | null): Message {
  return { key, value: json, headers: { [FORMAT]: String(BATCH_FORMAT) } };
}

export function entriesIn(messages: readonly KafkaMessage[]): EntryRow[] {
  return messages
    .filter(isOurs)
    .map(({ key, value }) => ({ key: String(key), value: value?.toString() ?? null }));
}

function isOurs({ headers }: KafkaMessage): boolean {
  const format = Number(String(headers?.[FORMAT]));
  if (format > BATCH_FORMAT)
    throw new PlumblineError('newer-format', `A message has format ${format}; we read ${BATCH_FORMAT}.`);
  return format > 0;
}

function positionOf(stream: string, { offset }: KafkaMessage): Position {
  return { origin: stream, line: Number(offset), sequence: Number(offset) };
}

/** The nearest place to the middle that does not part a `pair` row from its output; 0 if there is none. */
function middleOf(rows: readonly object[]): number {
  const isPair = (row: object | undefined): boolean => !!row && 'kind' in row && row.kind === 'pair';
  let cut = rows.length >> 1;
  while (isPair(rows[cut])) cut++;
  if (cut < rows.length) return cut;
  do cut--;
  while (isPair(rows[cut]));
  return Math.max(cut, 0);
}

export class MessageFormat {
  readonly #context: Context;
  readonly #layouts: ReturnType<typeof layoutsOf>;

  constructor(context: Context) {
    this.#context = context;
    this.#layouts = layoutsOf(context.metrics);
  }

  /** What people and other teams read is JSON, a row to a message; the rest is Arrow IPC. */
  encode(topic: Topic, batch: RecordBatch): Message[] {
    if (topic === 'rejected')
      return rejectedLayout.rows(batch).map((row) => jsonMessage(null, JSON.stringify(row)));
    if (this.#layouts[topic] === entryLayout)
      return entryLayout.rows(batch).map(({ key, value }) => jsonMessage(key, value));
    const bytes = toIpc(batch);
    if (bytes.length > REQUEST_BYTES) {
      const layout = this.#layouts[topic];
      const rows = layout.rows(batch);
      const cut = middleOf(rows);
      if (cut > 0)
        return [rows.slice(0, cut), rows.slice(cut)].flatMap((half) =>
          this.encode(topic, layout.batch(half)),
        );
    }
    const value = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return [{ value, headers: { [FORMAT]: String(BATCH_FORMAT), [ROWS]: String(batch.numRows) } }];
  }

  /** One batch per topic, and a rejection for each message that a stranger wrote to a topic of ours. */
  decode(deliveries: readonly Delivery[]): { input: Batches; strays: RejectedRow[] } {
    const raw: RawRow[] = [];
    const rejected: RejectedRow[] = [];
    const strays: RejectedRow[] = [];
    const parts: Batches[] = [];
    for (const { topic, stream, messages } of deliveries) {
      for (const message of messages) {
        if (topic === 'records') raw.push(this.#rawRow(stream, message));
        else if (!message.value || !isOurs(message)) {
          const reason = 'The message was not written by Plumbline.';
          strays.push({ ...positionOf(stream, message), code: 'bad-message', reason });
        } else if (topic === 'rejected') rejected.push(JSON.parse(message.value.toString()));
        else parts.push({ [topic]: fromIpc(message.value) });
      }
    }
    if (raw.length > 0) parts.push({ records: rawLayout.batch(raw) });
    if (rejected.length > 0) parts.push({ rejected: rejectedLayout.batch(rejected) });
    return { input: concatenate(parts, this.#layouts), strays };
  }

  #rawRow(stream: string, message: KafkaMessage): RawRow {
    const { config, now } = this.#context;
    const written = Number(message.timestamp);
    return {
      ...positionOf(stream, message),
      ...readPayload(message.value, config),
      positionId: `${stream}/${message.offset}`,
      // The producer sets the timestamp, and may have no clock or a wrong one.
      received: written > 0 ? Math.min(written, now()) : now(),
    };
  }
}
