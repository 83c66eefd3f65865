import { isUtf8 } from 'node:buffer';
import type { Config } from '../../schemas/config/index.ts';
import type { RawRow } from '../../schemas/rows.ts';
import { Refusal, tooLarge } from './refusal.ts';

export type Payload = Pick<RawRow, 'json' | 'fault'>;

export const NOT_UTF8 = new Refusal(
  'not-utf8',
  'The record is not valid UTF-8. For a file in another encoding, set input.encoding.',
);

export function rejectedPayload({ code, reason }: Refusal): Payload {
  return { json: '', fault: { code, reason } };
}

/** The bytes of one record, such as a Kafka message or a line, as text for clean. */
export function readPayload(
  bytes: Uint8Array | null,
  config: Config,
  limit = config.limits.recordBytes,
): Payload {
  if (bytes === null) return rejectedPayload(new Refusal('bad-json', 'The message has no value.'));
  if (bytes.length > limit) return rejectedPayload(tooLarge(config));
  if (!isUtf8(bytes)) return rejectedPayload(NOT_UTF8);
  // trim() removes a byte-order mark too.
  return { json: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString().trim(), fault: null };
}
