import kafkajs from 'kafkajs';
import { compressSync, uncompressSync } from 'snappy';

const { CompressionCodecs, CompressionTypes } = kafkajs;

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

/** librdkafka writes one bare block; Java clients write a header, then blocks that each have a length. */
function unsnappy(bytes: Buffer): Buffer {
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length))) return uncompressSync(bytes) as Buffer;
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(uncompressSync(bytes.subarray(at + 4, end)) as Buffer);
    at = end;
  }
  return Buffer.concat(blocks);
}

/** kafkajs has only gzip. We read all four codecs, and write snappy, which costs a small batch the least. */
export function registerCodecs(): void {
  CompressionCodecs[CompressionTypes.Snappy] = () => ({
    compress: ({ buffer }: { buffer: Buffer }) => compressSync(buffer),
    decompress: unsnappy,
  });
  CompressionCodecs[CompressionTypes.LZ4] = () => ({
    decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes),
  });
  CompressionCodecs[CompressionTypes.ZSTD] = () => ({
    decompress: async (bytes: Buffer) => Buffer.from((await import('fzstd')).decompress(bytes)),
  });
}
