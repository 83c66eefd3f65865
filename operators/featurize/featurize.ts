import { isDeepStrictEqual } from 'node:util';
import { hash32 } from '../../lib/statistics/hash.ts';
import type { Layout } from '../../schemas/arrow/layout.ts';
import { cleanedLayout, measuredLayout } from '../../schemas/arrow/layouts.ts';
import type { Candidate, CleanedRow, MeasuredRow, Side } from '../../schemas/rows.ts';
import type { Context, Operator, Streams } from '../operator.ts';
import { ABSENT, IS_REFERENCE, type Job, type Results } from './messages.ts';
import { type Route, Router } from './router.ts';
import { Thread } from './thread.ts';

/** A backlog, in characters, that takes long enough to pay for starting another worker. */
const WORTH_A_WORKER = { fast: 200_000, standard: 10_000 } as const;
const WARNING_INTERVAL = 60_000;
const NO_MARKS = { scores: new Map<string, number>(), ratings: new Map<string, number>() };

type Row = Pick<CleanedRow, 'request' | 'prompt' | 'a' | 'b'>;
type Measured = Pick<MeasuredRow, 'kind' | 'a' | 'b'>;

/** Rows of one batch that have the same prompt, by their places in it. */
interface Group {
  source: number;
  places: number[];
}

function size(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}

/** A cheap hash of a source. A collision only makes two sources share a worker. */
function fingerprint({ prompt, request }: Row): number {
  const [first = request] = prompt.source;
  const middle = Math.max(0, (first.length >> 1) - 32);
  return (hash32(first.slice(middle, middle + 64)) + first.length) >>> 2;
}

/** Groups of one source come out next to each other, so a worker reads it once. */
function groupByPrompt(rows: readonly Row[]): Group[] {
  const bySource = new Map<number, Group[]>();
  rows.forEach((row, place) => {
    const source = fingerprint(row);
    const groups = bySource.get(source) ?? [];
    const last = groups.at(-1);
    if (last && isDeepStrictEqual(rows[last.places[0]].prompt, row.prompt)) last.places.push(place);
    else groups.push({ source, places: [place] });
    bySource.set(source, groups);
  });
  return [...bySource.values()].flat();
}

/** Measures each text of `cleaned` on a pool of workers, which start as the work calls for them. */
export class Featurize implements Operator {
  /** Windows that the encoder has run, over all workers. */
  windows = 0;
  readonly #context: Context;
  readonly #layout: Layout<MeasuredRow>;
  readonly #router: Router;
  readonly #threads: Thread[] = [];
  readonly #warned = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
    this.#layout = measuredLayout(context.metrics);
    this.#router = new Router(context.config.workers, WORTH_A_WORKER[context.config.profile]);
  }

  get workers(): number {
    return this.#threads.length;
  }

  /** Loads the models in the first worker, so that they are downloaded once and a fault shows before any input. */
  async warmUp(): Promise<void> {
    const runtime = await this.#thread(0).ready();
    const { log, config } = this.#context;
    const fields = { encoder: config.encoder.model, precision: config.encoder.precision, runtime };
    if (runtime === 'onnxruntime-node') log.info(fields, 'The encoder runs on onnxruntime-node.');
    if (runtime === 'onnxruntime-web') {
      log.warn(
        fields,
        'The encoder runs on onnxruntime-web, which is slower: onnxruntime-node is not installed or did not load.',
      );
    }
  }

  async process({ cleaned }: Streams): Promise<Streams> {
    const rows = cleanedLayout.select(cleaned, 'request', 'prompt', 'a', 'b');
    if (!cleaned) return {};
    const shares = new Map<number, { groups: Group[]; jobs: Job[]; routes: Route[] }>();
    for (const group of groupByPrompt(rows)) {
      const job = this.#jobFor(group, rows);
      const { source, references } = job.prompt;
      const route = this.#router.route(group.source, size(source) + size(references), size(job.texts));
      const share = shares.get(route.worker) ?? { groups: [], jobs: [], routes: [] };
      share.groups.push(group);
      share.jobs.push(job);
      share.routes.push(route);
      shares.set(route.worker, share);
    }
    const measured = new Array<Measured>(rows.length);
    await Promise.all(
      [...shares].map(async ([worker, { groups, jobs, routes }]) => {
        const results = await this.#thread(worker).run(jobs);
        for (const route of routes) this.#router.release(route);
        this.#logFaults(results);
        this.#fill(measured, rows, groups, results);
      }),
    );
    // Text ends here: the batch keeps the columns of ids and judgments, and each side becomes its numbers.
    return { featurized: this.#layout.extend(cleaned, this.#layout.encode(measured, 'kind', 'a', 'b')) };
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  #thread(worker: number): Thread {
    this.#threads[worker] ??= new Thread(this.#context.config);
    return this.#threads[worker];
  }

  #wantsBaseline({ b, prompt }: Row): boolean {
    return b === null && this.#context.config.baseline !== undefined && prompt.source.length > 0;
  }

  #jobFor({ places }: Group, rows: readonly Row[]): Job {
    const job: Job = { prompt: rows[places[0]].prompt, texts: [], baselineFor: [] };
    for (const place of places) {
      const row = rows[place];
      job.texts.push(row.a.text);
      if (row.b !== null) job.texts.push(row.b.text);
      if (this.#wantsBaseline(row)) job.baselineFor.push(row.a.text);
    }
    return job;
  }

  /** Reads the results in the order that `#jobFor` asked for them. */
  #fill(measured: Measured[], rows: readonly Row[], groups: Group[], { states, values }: Results): void {
    const width = this.#context.metrics.length;
    const baseline = { system: `baseline:${this.#context.config.baseline}`, ...NO_MARKS };
    let next = 0;
    const take = ({ system, scores, ratings }: Omit<Candidate, 'text'>): Side => ({
      system,
      scores,
      ratings,
      isReference: states[next] === IS_REFERENCE,
      values: values.subarray(width * next, width * ++next),
      quality: Number.NaN,
    });
    for (const { places } of groups) {
      for (const place of places) {
        const row = rows[place];
        measured[place] = { kind: row.b ? 'comparison' : 'output', a: take(row.a), b: row.b && take(row.b) };
      }
      for (const place of places) {
        if (!this.#wantsBaseline(rows[place])) continue;
        if (states[next] === ABSENT) next++;
        else measured[place].b = take(baseline);
      }
    }
  }

  /** Errors' messages may quote a text, so only names and codes are logged. */
  #logFaults({ windows, metricFaults, baselineFaults }: Results): void {
    this.windows += windows;
    for (const [metric, texts] of metricFaults) {
      this.#warn(
        { metric, texts },
        `Custom metric ${metric} threw, or returned no number; its value is missing there.`,
      );
    }
    for (const [code, outputs] of baselineFaults) {
      this.#warn({ code, outputs }, `The baseline failed with ${code}; those outputs go on without it.`);
    }
  }

  #warn(fields: object, message: string): void {
    const now = this.#context.now();
    if (now - (this.#warned.get(message) ?? Number.NEGATIVE_INFINITY) < WARNING_INTERVAL) return;
    this.#warned.set(message, now);
    this.#context.log.warn(fields, message);
  }
}

export async function openFeaturize(context: Context): Promise<Featurize> {
  const featurize = new Featurize(context);
  if (context.config.profile === 'fast' && context.config.baseline === undefined) return featurize;
  try {
    await featurize.warmUp();
    return featurize;
  } catch (error) {
    await featurize.close();
    throw error;
  }
}
