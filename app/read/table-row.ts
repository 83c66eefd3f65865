import { isUtf8 } from 'node:buffer';
import { rejectedPayload } from '../../operators/clean/payload.ts';
import { Refusal, tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { CHUNK_BYTES } from './bytes.ts';
import { placeOfColumn } from './columns.ts';
import type { Found } from './frame.ts';

const ID_FIELDS: unknown[] = ['id', 'about', 'request', 'rater'];

/** Whether bytes would be lost, or refused in an id, if they were read as text. */
function isBinary(bytes: Uint8Array): boolean {
  return !isUtf8(bytes) || bytes.some((byte) => byte < 0x20 || byte === 0x7f);
}

/** The values of typed columns that JSON has no form for. NaN, pandas' missing value, becomes null. */
function asJson(key: string, value: unknown, config: Config, withoutBlobs: boolean): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Math.abs(value) === Number.POSITIVE_INFINITY ? String(value) : value;
  const isBytes = value instanceof Uint8Array;
  if (!isBytes && !(Array.isArray(value) && value[0] instanceof Uint8Array)) return value;
  const field = placeOfColumn(key, config)?.field;
  if (!isBytes)
    return ID_FIELDS.includes(field) ? value.map((item) => asJson(key, item, config, false)) : value;
  if (ID_FIELDS.includes(field) && isBinary(value)) return Buffer.from(value).toString('hex');
  return withoutBlobs && !field && !isUtf8(value) ? undefined : new TextDecoder().decode(value);
}

export function tableRow(row: object | Refusal, config: Config): Omit<Found, 'line'> {
  if (row instanceof Refusal) return rejectedPayload(row);
  // An image or a sound in an unused column must not make the row too large.
  for (const withoutBlobs of [false, true]) {
    const json = JSON.stringify(row, (key, value) => asJson(key, value, config, withoutBlobs));
    if (json.length <= config.limits.recordBytes) return { json, fault: null, wasUnread: withoutBlobs };
  }
  return rejectedPayload(tooLarge(config));
}

/** Rows of a block or sheet, in chunks, since shared strings can expand greatly. Null only counts as a line. */
export function* tableRows(
  rows: Iterable<object | null>,
  firstLine: number,
  config: Config,
): Generator<Found[]> {
  let found: Found[] = [];
  let size = 0;
  let line = firstLine - 1;
  for (const row of rows) {
    line++;
    if (row === null) continue;
    const payload = tableRow(row, config);
    found.push({ ...payload, line });
    size += payload.json.length + 100;
    if (size < CHUNK_BYTES) continue;
    yield found;
    [found, size] = [[], 0];
  }
  yield found;
}

export function checkBlock(bytes: number, what: string, { limits }: Config): void {
  if (bytes <= limits.blockBytes) return;
  const reason = `${what} takes ${bytes} bytes, over the limit of ${limits.blockBytes} (limits.blockBytes).`;
  throw new Refusal('block-too-large', reason);
}
