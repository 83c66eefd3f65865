import { createReadStream, createWriteStream, renameSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { YIELDED } from '../../lib/metrics/metric-space.ts';
import type { Summary } from '../../schemas/summary/index.ts';

/**
 * Renames, in metrics.jsonl, each built-in metric whose name a user's score has taken. This waits for the end,
 * because the first record with that score may be the last.
 */
export async function renameYielded(path: string, { metrics }: Summary): Promise<void> {
  const names = Object.keys(metrics).filter((name) => Object.hasOwn(metrics, name + YIELDED));
  if (names.length === 0) return;
  async function* renamed(): AsyncGenerator<string> {
    for await (const line of createInterface(createReadStream(path))) {
      // The built-in metrics come before the scores, so the first key of that name is theirs.
      const at = line.indexOf('"metrics":{');
      const rename = (text: string, name: string): string =>
        text.replace(`"${name}":`, `"${name}${YIELDED}":`);
      yield `${line.slice(0, at)}${names.reduce(rename, line.slice(at))}\n`;
    }
  }
  await pipeline(renamed, createWriteStream(`${path}.renamed`));
  renameSync(`${path}.renamed`, path);
}
