import { type Payload, rejectedPayload } from '../../operators/clean/payload.ts';
import { Refusal, tooLarge } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import { CHUNK_BYTES } from './bytes.ts';
import type { Found } from './frame.ts';

/** The values of typed columns that JSON has no form for. NaN, pandas' missing value, becomes null. */
function asJson(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  return typeof value === 'number' && Math.abs(value) === Number.POSITIVE_INFINITY ? String(value) : value;
}

export function tableRow(row: object | Refusal, config: Config): Payload {
  if (row instanceof Refusal) return rejectedPayload(row);
  const json = JSON.stringify(row, asJson);
  return json.length > config.limits.recordBytes ? rejectedPayload(tooLarge(config)) : { json, fault: null };
}

/** Rows of a Parquet or Arrow block, in chunks, since a dictionary-encoded block can expand greatly. */
export function* tableRows(rows: Iterable<object>, firstLine: number, config: Config): Generator<Found[]> {
  let found: Found[] = [];
  let size = 0;
  let line = firstLine;
  for (const row of rows) {
    const payload = tableRow(row, config);
    found.push({ ...payload, line: line++ });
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
