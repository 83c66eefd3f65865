import { LRUCache } from 'lru-cache';

/** Sources whose worker is remembered: more than the workers' caches hold. */
const MOST_HOMES = 20_000;
/** A job leaves its home once the wait there is this many times the cost of reading its source again. */
const PATIENCE = 50;

export interface Route {
  worker: number;
  /** What the job adds to that worker's backlog, until `release`. */
  cost: number;
}

/**
 * Chooses the worker for each job: the one that has its source cached, or else the least busy. Costs are
 * in characters. The choice changes speed only, never a value.
 */
export class Router {
  readonly #backlogs: number[] = [0];
  readonly #homes = new LRUCache<number, number>({ max: MOST_HOMES });
  readonly #most: number;
  readonly #worthAWorker: number;

  /** Another worker is used only once all have a backlog of `worthAWorker`, so small inputs need just one. */
  constructor(most: number, worthAWorker: number) {
    this.#most = most;
    this.#worthAWorker = worthAWorker;
  }

  route(source: number, promptCost: number, textCost: number): Route {
    const backlogs = this.#backlogs;
    const shortest = Math.min(...backlogs);
    const mayStart = shortest > this.#worthAWorker && backlogs.length < this.#most;
    let worker = this.#homes.get(source);
    let cost = textCost;
    const gain = backlogs[worker ?? 0] - (mayStart ? 0 : shortest);
    if (worker === undefined || gain > this.#worthAWorker + PATIENCE * promptCost) {
      worker = mayStart ? backlogs.push(0) - 1 : backlogs.indexOf(shortest);
      cost += promptCost;
      this.#homes.set(source, worker);
    }
    backlogs[worker] += cost;
    return { worker, cost };
  }

  release({ worker, cost }: Route): void {
    this.#backlogs[worker] -= cost;
  }
}
