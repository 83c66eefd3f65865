import type { Batches } from '../operators/operator.ts';
import { LATENCY_BUCKETS, type Reading } from '../schemas/prometheus/health.ts';

/** Counts and times an operator's batches. Runtimes keep it, so operators don't. */
export class Meter implements Reading {
  rows = 0;
  rejected = 0;
  batches = 0;
  seconds = 0;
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
