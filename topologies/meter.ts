import type { Batches } from '../operators/operator.ts';

/** Upper bounds, in seconds, of the buckets for a batch's time in an operator. */
export const LATENCY_BUCKETS: readonly number[] = [0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

/** What one process has seen of one operator since it started. Runtimes keep it, so operators don't. */
export class Meter {
  rows = 0;
  rejected = 0;
  batches = 0;
  seconds = 0;
  /** Batches that took no longer than each of LATENCY_BUCKETS. */
  readonly buckets: number[] = LATENCY_BUCKETS.map(() => 0);
  /** Input not processed yet, which the runtime sets: records when embedded, messages in Kafka. */
  lag = 0;

  async measure(input: Batches, process: () => Promise<Batches>): Promise<Batches> {
    const start = performance.now();
    const output = await process();
    const seconds = (performance.now() - start) / 1000;
    for (const batch of Object.values(input)) this.rows += batch.numRows;
    this.rejected += output.rejected?.numRows ?? 0;
    this.batches += 1;
    this.seconds += seconds;
    LATENCY_BUCKETS.forEach((bound, i) => {
      if (seconds <= bound) this.buckets[i] += 1;
    });
    return output;
  }
}
