import { LRUCache } from 'lru-cache';

/** Sources whose worker is remembered: more than the workers' caches hold. */
const MOST_SOURCES = 20_000;
/** A job moves to another worker once its wait is this many times the cost of indexing its source again. */
const REINDEX_FACTOR = 50;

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
  readonly #affinity = new LRUCache<number, number>({ max: MOST_SOURCES });
  readonly #most: number;
  readonly #backlogPerWorker: number;

  /** Another worker is used only once all have a backlog of `backlogPerWorker`, so small inputs need just one. */
  constructor(most: number, backlogPerWorker: number) {
    this.#most = most;
    this.#backlogPerWorker = backlogPerWorker;
  }

  route(source: number, promptCost: number, textCost: number): Route {
    const backlogs = this.#backlogs;
    const shortest = Math.min(...backlogs);
    const mayStart = shortest > this.#backlogPerWorker && backlogs.length < this.#most;
    let worker = this.#affinity.get(source);
    let cost = textCost;
    const gain = backlogs[worker ?? 0] - (mayStart ? 0 : shortest);
    if (worker === undefined || gain > this.#backlogPerWorker + REINDEX_FACTOR * promptCost) {
      worker = mayStart ? backlogs.push(0) - 1 : backlogs.indexOf(shortest);
      cost += promptCost;
      this.#affinity.set(source, worker);
    }
    backlogs[worker] += cost;
    return { worker, cost };
  }

  release({ worker, cost }: Route): void {
    this.#backlogs[worker] -= cost;
  }
}
