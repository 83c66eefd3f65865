import type { Context } from '../operator.ts';

const MOST_FAILURES = 3;
const MINUTES = 10;

/** Pauses a custom metric that keeps hanging or ending its worker, since each time holds up a batch. */
export class CircuitBreaker {
  readonly #context: Context;
  /** By the metric's place in the list of metrics. */
  readonly #failures = new Map<number, { count: number; last: number }>();

  constructor(context: Context) {
    this.#context = context;
  }

  fail(place: number): void {
    const count = this.#recentFailures(place) + 1;
    this.#failures.set(place, { count, last: performance.now() });
    const metric = this.#context.metrics[place].name;
    const outcome = count < MOST_FAILURES ? 'for that text' : `for every text in the next ${MINUTES} minutes`;
    this.#context.log.warn(
      { metric },
      `Custom metric ${metric} ran past limits.metricTime, or ended its worker; its value is missing ${outcome}.`,
    );
  }

  paused(): number[] {
    return [...this.#failures.keys()].filter((place) => this.#recentFailures(place) >= MOST_FAILURES);
  }

  #recentFailures(place: number): number {
    const failures = this.#failures.get(place);
    return failures && performance.now() - failures.last < MINUTES * 60_000 ? failures.count : 0;
  }
}
