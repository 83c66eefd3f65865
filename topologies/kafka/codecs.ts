import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import kafkajs from 'kafkajs';

const { CompressionCodecs, CompressionTypes } = kafkajs;

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

/** librdkafka writes one bare block; Java clients write a header, then blocks that each have a length. */
async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompressSync } = await import('snappy');
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length))) return uncompressSync(bytes) as Buffer;
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(uncompressSync(bytes.subarray(at + 4, end)) as Buffer);
    at = end;
  }
  return Buffer.concat(blocks);
}

/** We read all four codecs, and write gzip, which every client reads, at its quickest level. */
export function registerCodecs(): void {
  CompressionCodecs[CompressionTypes.GZIP] = () => ({
    compress: ({ buffer }: { buffer: Buffer }) => promisify(gzip)(buffer, { level: 1, chunkSize: 1 << 17 }),
    decompress: (bytes: Buffer) => promisify(gunzip)(bytes, { chunkSize: 1 << 17 }),
  });
  CompressionCodecs[CompressionTypes.Snappy] = () => ({ decompress: unsnappy });
  CompressionCodecs[CompressionTypes.LZ4] = () => ({
    decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes),
  });
  CompressionCodecs[CompressionTypes.ZSTD] = () => ({
    decompress: async (bytes: Buffer) => Buffer.from((await import('fzstd')).decompress(bytes)),
  });
}
