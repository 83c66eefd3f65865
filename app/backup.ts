import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Config } from '../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../schemas/errors/index.ts';
import { fetchServer } from './http/client.ts';

/** An earlier file of that name is replaced only by a whole backup. */
export async function saveBackup(config: Config, server: string | undefined, file: string): Promise<void> {
  const { body } = await fetchServer(config, server, '/v1/admin/backup', '');
  const draft = `${file}.${process.pid}.part`;
  try {
    await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600, flush: true }));
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true });
    throw new PlumblineError('backup-failed', `Cannot save ${file}: ${messageOf(cause)}`, { cause });
  }
}
