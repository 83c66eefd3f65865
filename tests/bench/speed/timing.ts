import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';

export interface Timing {
  seconds: number;
  /** The peak of the resident memory of the process and its children together. */
  megabytes: number;
  stdout: string;
}

function residentKilobytes(pid: number | string): number {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + residentKilobytes(child), own);
  } catch {
    // It ended between two reads.
    return 0;
  }
}

/** A whole process, from its start to its exit. */
export async function timeProcess([program, ...args]: string[]): Promise<Timing> {
  const start = performance.now();
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (chunk) => {
      printed[stream] = (printed[stream] + chunk).slice(-10_000);
    });
  }
  let peak = 0;
  const watcher = setInterval(() => {
    peak = Math.max(peak, residentKilobytes(child.pid));
  }, 100);
  const [code] = await once(child, 'close').finally(() => clearInterval(watcher));
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${code}:\n${printed.stderr}`);
  return { seconds: (performance.now() - start) / 1000, megabytes: peak / 1024, stdout: printed.stdout };
}

/** Runs the commands in turn, round after round, so that a slow spell of the machine hits them alike. */
export async function medians(commands: string[][], rounds: number): Promise<Timing[]> {
  const timings: Timing[][] = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, command] of commands.entries()) timings[i].push(await timeProcess(command));
  }
  return timings.map((own) => own.sort((x, y) => x.seconds - y.seconds)[own.length >> 1]);
}

export function shown({ seconds, megabytes }: Timing): string {
  return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s, ${Math.round(megabytes).toLocaleString('en')} MB`;
}
