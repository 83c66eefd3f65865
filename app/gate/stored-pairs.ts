import { tmpdir } from 'node:os';
import type { VotedPair } from '../../lib/evaluation/voted-pair.ts';
import { rejectionsIn } from '../../operators/events.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { RejectedRow } from '../../schemas/rows.ts';
import { createContext } from '../../topologies/context.ts';
import { type ReplayOptions, replay } from '../../topologies/embedded/replay.ts';
import { readRecords } from '../read/index.ts';
import { plural } from '../report/format.ts';
import { Progress } from '../run/progress.ts';
import { nothingUsable, terminalLog } from '../run/run.ts';

/**
 * Scores the files' records and hands their pairs to `use`. Nothing is refitted, so no prediction has
 * seen a vote of these files.
 */
export async function withStoredPairs<T>(
  files: readonly string[],
  config: Config,
  use: (pairs: Iterable<VotedPair>) => T,
): Promise<T> {
  const progress = new Progress();
  const note = (message: string): void => progress.note(`plumbline: ${message}`);
  const context = await createContext(config, { replay: true, log: terminalLog(progress) });
  let first: RejectedRow | undefined;
  const options: ReplayOptions = {
    refit: false,
    passed: (records) => progress.done(records),
    events: (events): void => {
      first ??= rejectionsIn(events)[0];
    },
  };
  return replay(
    context,
    tmpdir(),
    readRecords(files, config, { notice: note }),
    options,
    async ({ query }): Promise<T> => {
      progress.say('');
      const { records, votes } = await query('summary');
      if (records.accepted === 0) throw nothingUsable(records, first);
      if (first) {
        const rejected = plural(records.rejected, 'record');
        note(`${rejected} rejected, starting at ${first.origin}, line ${first.line}: ${first.reason}`);
      }
      const unjoined = votes.waiting + votes.expired;
      if (unjoined > 0)
        note(`${plural(unjoined, 'vote')} left out, for want of a record with the id in \`about\`.`);
      return use(await query('pairs'));
    },
  );
}
