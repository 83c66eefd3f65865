import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { type Measurer, openMeasurer } from '../../lib/metrics/measurer.ts';
import { sumBy } from '../../lib/statistics/aggregates.ts';
import { hasErrorCode, messageOf } from '../../schemas/errors/index.ts';
import type { BaselineCache } from './baseline-cache.ts';
import {
  ABSENT,
  IS_REFERENCE,
  type Job,
  MEASURED,
  type Results,
  type WorkerReply,
  type WorkerRequest,
  type WorkerSetup,
} from './messages.ts';

const port = parentPort as MessagePort;
const { config, closing } = workerData as WorkerSetup;
const metricFaults = new Map<string, number>();
const baselineFaults = new Map<string, number>();

function countFault(faults: Map<string, number>, name: string): void {
  faults.set(name, (faults.get(name) ?? 0) + 1);
}

function reply(message: WorkerReply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
}

/** Empty where the baseline failed: the output is still measured. */
async function baselineSummaries({ prompt, baselineFor }: Job, baselines: BaselineCache): Promise<string[]> {
  const summaries: string[] = [];
  for (const text of baselineFor) {
    try {
      summaries.push(await baselines.summaryFor(prompt, text));
    } catch (error) {
      if (!hasErrorCode(error)) throw error;
      countFault(baselineFaults, error.code);
      summaries.push('');
    }
  }
  return summaries;
}

async function work(jobs: Job[], measurer: Measurer, baselines: BaselineCache | undefined): Promise<Results> {
  const width = measurer.metrics.length;
  const states = new Uint8Array(sumBy(jobs, (job) => job.texts.length + job.baselineFor.length));
  const values = new Float64Array(states.length * width);
  const windowsBefore = measurer.encoder?.windows ?? 0;
  let row = 0;
  for (const job of jobs) {
    if (Atomics.load(closing, 0)) throw new Error('featurize was closed with work under way');
    const texts = baselines ? [...job.texts, ...(await baselineSummaries(job, baselines))] : job.texts;
    for (const [i, measurement] of (await measurer.measure(job.prompt, texts)).entries()) {
      if (i >= job.texts.length && texts[i] === '') states[row] = ABSENT;
      else states[row] = measurement.isReference ? IS_REFERENCE : MEASURED;
      values.set(measurement.values, width * row++);
    }
  }
  const windows = (measurer.encoder?.windows ?? 0) - windowsBefore;
  return { states, values, windows, metricFaults, baselineFaults };
}

let measurer: Measurer | undefined;
let baselines: BaselineCache | undefined;
try {
  measurer = await openMeasurer(config, { onFault: (name) => countFault(metricFaults, name) });
  if (config.baseline !== undefined) {
    baselines = await (await import('./baseline-cache.ts')).openBaselineCache(config, measurer.encoder);
  }
  reply({ ready: { runtime: measurer.encoder?.runtime } });
  for await (const [request] of on(port, 'message') as AsyncIterable<[WorkerRequest]>) {
    if (request === null) break;
    const results = await work(request, measurer, baselines);
    reply({ results }, [results.states.buffer, results.values.buffer]);
    metricFaults.clear();
    baselineFaults.clear();
  }
} catch (error) {
  const code = hasErrorCode(error) ? error.code : undefined;
  reply({ failure: { code, message: messageOf(error), stack: (error as Error).stack } });
} finally {
  await baselines?.close();
  await measurer?.close();
}
// Ends this thread only, even if a custom metric has left a timer or a socket open.
process.exit();
