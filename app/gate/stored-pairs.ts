import { tmpdir } from 'node:os';
import type { VotedPair } from '../../lib/evaluation/voted-pair.ts';
import type { Log } from '../../operators/operator.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { RejectedRow } from '../../schemas/rows.ts';
import { createContext } from '../../topologies/context.ts';
import { type ReplayOptions, replay } from '../../topologies/replay.ts';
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
  const terminal = terminalLog(progress);
  // The monitors run here too, but their incidents are for `run` to report.
  const warn: Log['warn'] = (fields, message) =>
    'incident' in fields ? undefined : terminal.warn(fields, message);
  const context = await createContext(config, { replay: true, log: { ...terminal, warn } });
  let first: RejectedRow | undefined;
  const options: ReplayOptions = {
    refit: false,
    passed: (records) => progress.done(records),
    admitted: (_, rejected): void => {
      first ??= rejected[0];
    },
  };
  return replay(
    context,
    tmpdir(),
    readRecords(files, config, { notice: note }),
    options,
    ({ retrainer }): T => {
      progress.say('');
      const { records, votes } = retrainer.summary();
      if (records.accepted === 0) throw nothingUsable(records, first);
      if (first) {
        const rejected = plural(records.rejected, 'record');
        note(`${rejected} rejected, starting at ${first.origin}, line ${first.line}: ${first.reason}`);
      }
      const unjoined = votes.waiting + votes.expired;
      if (unjoined > 0)
        note(`${plural(unjoined, 'vote')} left out, for want of a record with the id in \`about\`.`);
      return use(retrainer.pairs());
    },
  );
}
