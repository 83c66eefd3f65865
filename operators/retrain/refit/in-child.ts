import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import type { RefitJob, RefitResult } from './analyse.ts';
import type { Reply } from './child.ts';

export function analyseInChild(job: RefitJob, signal: AbortSignal): Promise<RefitResult> {
  const path = createRequire(import.meta.url).resolve('#built/operators/retrain/refit/child.js');
  const child = fork(path, { serialization: 'advanced', execArgv: [], stdio: 'ignore', signal });
  return new Promise<RefitResult>((resolve, reject) => {
    child.on('error', reject);
    child.once('exit', (code, killedBy) =>
      reject(new Error(`The refit ended with ${killedBy ?? `code ${code}`}.`)),
    );
    child.once('message', (reply: Reply) =>
      'error' in reply ? reject(new Error(reply.error)) : resolve(reply.result),
    );
    child.send(job);
  }).finally(() => child.kill());
}
