import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { type Measurer, openMeasurer } from '../../lib/metrics/measurer.ts';
import { sumBy } from '../../lib/statistics/aggregates.ts';
import { hasErrorCode, messageOf } from '../../schemas/errors/index.ts';
import type { Prompt } from '../../schemas/rows.ts';
import type { BaselineCache } from './baseline-cache.ts';
import {
  CALL,
  CLOSING,
  IS_REFERENCE,
  type Job,
  MEASURED,
  METRIC,
  type Results,
  type Work,
  type WorkerReply,
  type WorkerRequest,
  type WorkerSetup,
} from './messages.ts';

const port = parentPort as MessagePort;
const { config, status } = workerData as WorkerSetup;
const metricFaults = new Map<string, number>();
const baselineFaults = new Map<string, number>();
let strayErrors = 0;
let current: Work & { calls: number };

if (config.customMetrics.length > 0) process.on('uncaughtException', () => strayErrors++);

/** Shows the main thread which call is under way, so that it knows what to leave out if this thread stops. */
async function supervise(metric: number, measure: () => Promise<number>): Promise<number> {
  const call = ++current.calls;
  if (current.skipped.includes(call) || current.paused.includes(metric)) return Number.NaN;
  Atomics.store(status, METRIC, metric);
  Atomics.store(status, CALL, call);
  const value = await measure();
  Atomics.store(status, CALL, 0);
  return value;
}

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
  for (const { prompt, texts, finishReasons } of jobs) {
    if (Atomics.load(status, CLOSING)) throw new Error('featurize was closed with work under way');
    if (baselines && prompt.source.length > 0) {
      for (let b = 1; b < texts.length; b += 2)
        texts[b] ??= await baselineFor(prompt, texts[b - 1] as string, baselines);
    }
    const present = texts.filter((text) => text !== null);
    const rows = [...texts.keys()].filter((i) => texts[i] !== null);
    const reasons = rows.map((i) => finishReasons[i]);
    for (const [i, measurement] of (await measurer.measure(prompt, present, reasons)).entries()) {
      states[first + rows[i]] = measurement.isReference ? IS_REFERENCE : MEASURED;
      values.set(measurement.values, width * (first + rows[i]));
    }
    first += texts.length;
  }
  const windows = (measurer.encoder?.windows ?? 0) - windowsBefore;
  return { states, values, windows, metricFaults, baselineFaults, strayErrors };
}

let measurer: Measurer | undefined;
let baselines: BaselineCache | undefined;
try {
  measurer = await openMeasurer(config, { supervise, onFault: (name) => countFault(metricFaults, name) });
  if (config.baseline !== undefined) {
    baselines = await (await import('./baseline-cache.ts')).openBaselineCache(config, measurer.encoder);
  }
  reply({ answer: measurer.encoder?.runtime });
  for await (const [request] of on(port, 'message') as AsyncIterable<[WorkerRequest]>) {
    if (request === null) break;
    current = { ...request, calls: 0 };
    const results = await work(request.jobs, measurer, baselines);
    reply({ answer: results }, [results.states.buffer, results.values.buffer]);
    metricFaults.clear();
    baselineFaults.clear();
    strayErrors = 0;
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
