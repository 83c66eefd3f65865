import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Vote } from '../../../schemas/evidence.ts';
import { Simulation } from '../../operators/monitor/simulation.ts';

/** Also writes down how each metric agreed with each vote, so that the peers get the very same stream. */
export class Recording extends Simulation {
  readonly #marks: string[][] = [];
  /** The first this many metrics are recorded: `judge`, the scorer, then the built-in ones. */
  metrics = 1;
  /** False once Watch has fired, while the stream goes on for the peers. */
  watching = true;

  get stream(): string[] {
    return this.#marks.map((marks) => marks.join(''));
  }

  override cast(vote: Vote, segment?: string): void {
    const { a, b, prediction, choice } = vote;
    for (let m = 0; m < this.metrics; m++) {
      const judged =
        m === 0 ? (a.scores.get('judge') ?? Number.NaN) - (b.scores.get('judge') ?? 0) : prediction - 0.5;
      const lead = (m < 2 ? judged : a.values[m - 2] - b.values[m - 2]) * (choice === 'a' ? 1 : -1);
      this.#marks[m] ??= [];
      this.#marks[m].push(Number.isNaN(lead) ? '-' : '0t1'[Math.sign(lead) + 1]);
    }
    if (this.watching) super.cast(vote, segment);
  }
}

/** For each peer and stream, the votes at which it raised an alarm. */
export function runPeers(baseline: number, streams: string[][]): Record<'adwin' | 'zTest', number[][]> {
  return runPython('peers.py', { baseline, streams });
}

/** Runs a script of this folder that reads and writes JSON. */
export function runPython<T>(script: string, job: unknown): T {
  const options = { input: JSON.stringify(job), encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  return JSON.parse(
    execFileSync(process.env.PYTHON ?? 'python3', [join(import.meta.dirname, script)], options),
  );
}
