import type { FileHandle } from 'node:fs/promises';
import { type Codec, CompressionType, compressionRegistry, RecordBatchReader } from 'apache-arrow';
import { decompress } from 'fzstd';
import { decompressFrameSync } from 'lz4-napi';
import type { Config } from '../../schemas/config/index.ts';
import type { Found } from './frame.ts';
import { checkBlock, tableRows } from './table-row.ts';

/** Arrow IPC, as a file (Feather) or a stream. */
export async function* readArrow(
  handle: FileHandle,
  config: Config,
  onProgress: (share: number) => void,
): AsyncGenerator<Found[]> {
  const stats = await handle.stat();
  let bytesRead = 0;
  let expanded = 0;
  const codec = (decode: (bytes: Buffer) => Uint8Array): Codec => ({
    decode({ buffer, byteOffset, length }): Uint8Array {
      // Each compressed buffer follows its expanded length, which some writers get wrong.
      const declared = Number(new DataView(buffer).getBigInt64(byteOffset - 8, true));
      checkBlock(expanded + declared, 'An expanded batch', config);
      const bytes = decode(Buffer.from(buffer, byteOffset, length));
      expanded += bytes.length;
      checkBlock(expanded, 'An expanded batch', config);
      // Arrow views the bytes as 64-bit numbers.
      return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
    },
  });
  compressionRegistry.set(CompressionType.LZ4_FRAME, codec(decompressFrameSync));
  compressionRegistry.set(CompressionType.ZSTD, codec(decompress));
  // Arrow reads each batch in one call, which is where its size shows.
  const file = {
    fd: handle.fd,
    stat: async () => stats,
    close: async () => {},
    read(buffer: Uint8Array, offset: number, length: number, position: number): Promise<unknown> {
      if (position < 0 || length > stats.size) throw new RangeError('an index points outside it');
      checkBlock(length, 'A batch', config);
      bytesRead += length;
      return handle.read(buffer, offset, length, position);
    },
  };
  let line = 1;
  for await (const batch of await RecordBatchReader.from(file as unknown as FileHandle)) {
    yield* tableRows(batch, line, config);
    line += batch.numRows;
    expanded = 0;
    onProgress(Math.min(bytesRead / stats.size, 1));
  }
}
