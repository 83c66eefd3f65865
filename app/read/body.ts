import { Readable } from 'node:stream';
import type { Config } from '../../schemas/config/index.ts';
import { readJson } from './formats.ts';
import type { Found } from './frame.ts';
import { PostReferences } from './post-references.ts';

/** The records in an HTTP body: JSON Lines, a JSON array or one object. */
export async function readBody(bytes: Buffer, config: Config): Promise<Found[]> {
  const batches = new PostReferences().fill(readJson(bytes, Readable.from(bytes), config));
  return (await Readable.from(batches).toArray()).flat();
}
