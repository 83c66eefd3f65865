import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { type Measurer, openMeasurer } from '../../lib/metrics/measurer.ts';
import { sumBy } from '../../lib/statistics/aggregates.ts';
import { hasErrorCode, messageOf } from '../../schemas/errors/index.ts';
import type { Prompt } from '../../schemas/rows.ts';
import type { BaselineCache } from './baseline-cache.ts';
import {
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

/** Null where the baseline failed or found no words: the output is still measured. */
async function baselineFor(prompt: Prompt, text: string, baselines: BaselineCache): Promise<string | null> {
  try {
    return (await baselines.summaryFor(prompt, text)) || null;
  } catch (error) {
    if (!hasErrorCode(error)) throw error;
    countFault(baselineFaults, error.code);
    return null;
  }
}

async function work(jobs: Job[], measurer: Measurer, baselines: BaselineCache | undefined): Promise<Results> {
  const width = measurer.metrics.length;
  const states = new Uint8Array(sumBy(jobs, (job) => job.texts.length));
  const values = new Float64Array(states.length * width);
  const windowsBefore = measurer.encoder?.windows ?? 0;
  let first = 0;
  for (const { prompt, texts } of jobs) {
    if (Atomics.load(closing, 0)) throw new Error('featurize was closed with work under way');
    if (baselines && prompt.source.length > 0) {
      for (let b = 1; b < texts.length; b += 2)
        texts[b] ??= await baselineFor(prompt, texts[b - 1] as string, baselines);
    }
    const present = texts.filter((text) => text !== null);
    const rows = [...texts.keys()].filter((i) => texts[i] !== null);
    for (const [i, measurement] of (await measurer.measure(prompt, present)).entries()) {
      states[first + rows[i]] = measurement.isReference ? IS_REFERENCE : MEASURED;
      values.set(measurement.values, width * (first + rows[i]));
    }
    first += texts.length;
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
  reply({ answer: measurer.encoder?.runtime });
  for await (const [request] of on(port, 'message') as AsyncIterable<[WorkerRequest]>) {
    if (request === null) break;
    const results = await work(request, measurer, baselines);
    reply({ answer: results }, [results.states.buffer, results.values.buffer]);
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
