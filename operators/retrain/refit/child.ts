// A live pipeline refits in a process of its own: whatever XGBoost does there, scoring goes on, and all
// the memory is returned afterwards.
import { setPriority } from 'node:os';
import { messageOf } from '../../../schemas/errors/index.ts';
import { analyse, type RefitJob, type RefitResult } from './analyse.ts';

export type Reply = { result: RefitResult } | { error: string };

// Scoring has a latency to keep, and a refit has not.
setPriority(10);
process.once('disconnect', () => process.exit());
process.once('message', async (job: RefitJob) => {
  const reply: Reply = await analyse(job).then(
    (result) => ({ result }),
    (error) => ({ error: messageOf(error) }),
  );
  process.send?.(reply);
});
