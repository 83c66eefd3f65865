import { Histogram } from 'prom-client';
import type { Batches } from '../operators/operator.ts';
import { LATENCY_BUCKETS, type Reading } from '../schemas/prometheus/health.ts';

/** Counts and times an operator's batches. The runtime owns it, so that no operator has to measure itself. */
export class Meter implements Reading {
  rows = 0;
  rejected = 0;
  /** The scrape gives it its published name and its `operator` label. */
  readonly durations = new Histogram({
    name: 'batch',
    help: 'Seconds',
    buckets: [...LATENCY_BUCKETS],
    registers: [],
  });
  /** Input not processed yet, which the runtime sets: records when embedded, messages in Kafka. */
  lag = 0;

  async measure(input: Batches, process: () => Promise<Batches>): Promise<Batches> {
    const stopTimer = this.durations.startTimer();
    const output = await process();
    stopTimer();
    for (const batch of Object.values(input)) this.rows += batch.numRows;
    this.rejected += output.rejected?.numRows ?? 0;
    return output;
  }
}
