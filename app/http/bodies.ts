import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { PlumblineError } from '../../schemas/errors/index.ts';

/** All the bodies in memory at once may add up to this many of the largest. */
const BODIES_AT_ONCE = 4;

function decoded(request: IncomingMessage): Readable {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return request;
  if (encoding !== 'gzip') throw new PlumblineError('unknown-encoding', 'Only gzip bodies can be unpacked.');
  const gunzip = createGunzip();
  request.on('error', (error) => gunzip.destroy(error));
  return request.pipe(gunzip);
}

/** Reads request bodies within a limit for each, counted after unpacking, and a limit for all together. */
export class Bodies {
  readonly #limit: number;
  #held = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The body counts against the shared limit until `use` is done with it. */
  async read<T>(request: IncomingMessage, use: (body: Buffer) => Promise<T>): Promise<T> {
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      this.#held += chunk.length;
      this.#checkSize(size);
      if (this.#held > BODIES_AT_ONCE * this.#limit)
        throw new PlumblineError('overloaded', 'Too many large bodies are arriving at once.');
      chunks.push(chunk);
    };
    try {
      this.#checkSize(Number(request.headers['content-length']));
      await this.#readChunks(request, take);
      return await use(Buffer.concat(chunks.splice(0)));
    } finally {
      this.#held -= size;
    }
  }

  async #readChunks(request: IncomingMessage, take: (chunk: Buffer) => void): Promise<void> {
    try {
      for await (const chunk of decoded(request).iterator({ destroyOnReturn: false })) take(chunk);
    } catch (cause) {
      // Closing the connection would lose the error response, so the rest is read and dropped.
      request.unpipe().resume();
      if (cause instanceof PlumblineError) throw cause;
      throw new PlumblineError('bad-request', 'The body is cut short, or is not valid gzip.', { cause });
    }
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#limit)
      throw new PlumblineError('body-too-large', `The body is over ${this.#limit} bytes (limits.bodyBytes).`);
  }
}
