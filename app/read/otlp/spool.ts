import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, PlumblineError } from '../../../schemas/errors/index.ts';
import { flush } from '../../../topologies/embedded/inbox.ts';
import type { Group } from './assembler.ts';
import { parsed } from './messages.ts';
import type { Observation } from './wire.ts';

interface SpoolFile {
  path: string;
  written: Promise<unknown>;
  /** How many groups that wait have a part in it. */
  users: number;
}

/** The calls that wait for the rest of their trace, on disk, because their export has been acknowledged. */
export class Spool {
  readonly #folder: string;
  readonly #files = new WeakMap<Group, SpoolFile[]>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Hands over what an earlier process left. `hold` returns the groups that it went to. */
  async restore(hold: (observations: Observation[]) => Group[]): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    for (const name of (await readdir(this.#folder)).filter((one) => one.endsWith('.json')).sort()) {
      const path = join(this.#folder, name);
      const observations = parsed(await readFile(path, 'utf8'));
      // A file that a crash cut short was never acknowledged.
      if (Array.isArray(observations)) this.#track(path, Promise.resolve(), hold(observations));
      else await rm(path);
    }
  }

  async keep(observations: readonly Observation[], groups: readonly Group[]): Promise<void> {
    const path = join(this.#folder, `${Date.now()}-${randomUUID()}.json`);
    const written = flush(path, Buffer.from(JSON.stringify(observations))).then(() => flush(this.#folder));
    this.#track(path, Promise.allSettled([written]), groups);
    await written.catch((cause) => {
      throw new PlumblineError('inbox-write', `Cannot write to ${this.#folder}: ${messageOf(cause)}`, {
        cause,
      });
    });
  }

  /** Deletes the files that only these groups still needed. */
  async release(groups: readonly Group[]): Promise<void> {
    const unused = groups
      .flatMap((group) => this.#files.get(group) ?? [])
      .filter((file) => --file.users === 0);
    await Promise.allSettled(unused.map(({ path, written }) => written.then(() => rm(path))));
  }

  #track(path: string, written: Promise<unknown>, groups: readonly Group[]): void {
    const file = { path, written, users: groups.length };
    for (const group of groups) this.#files.set(group, [...(this.#files.get(group) ?? []), file]);
  }
}
