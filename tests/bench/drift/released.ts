// The monitors of version 0.1.0, loaded from a built checkout and fed by today's simulation.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Incident } from '../../../schemas/summary/alerts.ts';
import { type Setup, Simulation } from '../../operators/monitor/simulation.ts';

function load(file: string) {
  const folder = process.env.RELEASED;
  if (!folder || !existsSync(resolve(folder, 'dist', file)))
    throw new Error(
      'Set RELEASED to a built checkout of version 0.1.0. To make one:\n' +
        '  git worktree add --detach ../plumbline-0.1.0 9d70656\n' +
        '  (cd ../plumbline-0.1.0 && npm ci && npm run build)\n' +
        '  export RELEASED=../plumbline-0.1.0',
    );
  return import(pathToFileURL(resolve(folder, 'dist', file)).href);
}

const { Watch } = await load('operators/watch/watch.js');
const { parseConfig } = await load('schemas/config/parse.js');

/** Sends every event to that version's Watch, with its default settings, instead of to today's monitor. */
export class ReleasedSimulation extends Simulation {
  readonly #watch;

  constructor(setup: Pick<Setup, 'seed' | 'metrics'>) {
    super(setup);
    this.#watch = new Watch({ ...this.context, config: parseConfig({}) }, new Map());
  }

  override send(event): void {
    if (event.type === 'vote') this.#watch.vote(event.vote, event.previous, event.segments, event.atVote);
    else if (event.type === 'opinion') this.#watch.opinion(event.opinion, event.previous);
    else if (event.type === 'record') this.#watch.record(event.row);
    else throw new Error(`Version 0.1.0 has no event "${event.type}".`);
  }

  override incidents(): Incident[] {
    return this.#watch.incidents();
  }

  override accept(incident: string, reason: string): boolean {
    return this.#watch.accept(incident, reason);
  }
}
