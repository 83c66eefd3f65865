import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import {
  type AsyncBuffer,
  cachedAsyncBuffer,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { Config } from '../../schemas/config/index.ts';
import { placeOfColumn } from './columns.ts';
import type { Found } from './frame.ts';
import { checkBlock, tableRows } from './table-row.ts';

const SLICE = { bytes: 16_000_000, rows: 100_000 };

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const LONGEST_ID = 128;

const PARSERS = {
  /** What may be a binary id, or is no text at all, stays bytes for `tableRow`. */
  stringFromBytes: (bytes: Uint8Array) =>
    !bytes ||
    !isUtf8(bytes) ||
    (bytes.length <= LONGEST_ID && bytes.some((byte) => byte < 0x20 || byte === 0x7f))
      ? (bytes as never)
      : utf8.decode(bytes),
  jsonFromBytes(bytes: Uint8Array): unknown {
    try {
      return JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      return bytes;
    }
  },
};

function isReadable({ element: { converted_type: type }, children }: SchemaTree): boolean {
  return type !== 'INTERVAL' && type !== 'BSON' && children.every(isReadable);
}

async function bufferOf(handle: FileHandle, config: Config): Promise<AsyncBuffer> {
  const { size } = await handle.stat();
  return {
    byteLength: size,
    async slice(start, end = size): Promise<ArrayBuffer> {
      checkBlock(end - start, 'A part of the file', config);
      const bytes = new Uint8Array(end - start);
      await handle.read(bytes, 0, bytes.length, start);
      return bytes.buffer;
    },
  };
}

/**
 * pandas puts up to a million rows in one group. Its plain columns are decoded a slice at a time; lists
 * and structs can only be decoded from the group's start, so they are decoded once and held.
 */
export async function* readParquet(
  handle: FileHandle,
  config: Config,
  onProgress: (share: number) => void,
): AsyncGenerator<Found[]> {
  const whole = await bufferOf(handle, config);
  const metadata = await parquetMetadataAsync(whole);
  const children = parquetSchema(metadata).children.filter(
    (column) => isReadable(column) || placeOfColumn(column.element.name, config),
  );
  const nested = children.filter((column) => column.children.length > 0).map(({ element }) => element.name);
  const plain = children.map(({ element }) => element.name).filter((name) => !nested.includes(name));
  let first = 0;
  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    let [held, decoded] = [0, 0];
    for (const { meta_data: chunk } of group.columns) {
      if (!chunk) continue;
      const size = Number(chunk.total_uncompressed_size);
      held += Number(chunk.total_compressed_size);
      if (nested.includes(chunk.path_in_schema[0])) held += size + 16 * Number(chunk.num_values);
      else decoded += size;
    }
    const step = Math.min(SLICE.rows, Math.ceil((rows * SLICE.bytes) / (decoded + 1)), rows);
    checkBlock(Math.ceil(held + (decoded * step) / (rows || 1)), 'A row group', config);
    const read = (file: AsyncBuffer, columns: string[], from: number, to: number): Promise<object[]> =>
      parquetReadObjects({
        file,
        metadata,
        compressors,
        parsers: PARSERS,
        columns,
        rowStart: first + from,
        rowEnd: first + to,
      });
    const structures = nested.length > 0 ? await read(whole, nested, 0, rows) : [];
    const cached = cachedAsyncBuffer(whole);
    for (let from = 0; from < rows; from += step) {
      const to = Math.min(from + step, rows);
      const values = plain.length > 0 ? await read(cached, plain, from, to) : [];
      const slice = Array.from({ length: to - from }, (_, i) => ({ ...values[i], ...structures[from + i] }));
      yield* tableRows(slice, first + from + 1, config);
      onProgress((first + to) / Number(metadata.num_rows));
    }
    first += rows;
  }
}
