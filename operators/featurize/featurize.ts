import { isDeepStrictEqual } from 'node:util';
import { hash32 } from '../../lib/statistics/hash.ts';
import { cleanedLayout, type Layout, measuredLayout } from '../../schemas/arrow/layouts.ts';
import type { Candidate, CleanedRow, MeasuredRow, Side } from '../../schemas/rows.ts';
import type { Batches, Context, Operator } from '../operator.ts';
import { ABSENT, IS_REFERENCE, type Job, type Results } from './messages.ts';
import { type Route, Router } from './router.ts';
import { Thread } from './thread.ts';

/** A backlog, in characters, that takes long enough to pay for starting another worker. */
const WORTH_A_WORKER = { fast: 200_000, standard: 10_000 } as const;
const WARNING_INTERVAL = 60_000;
const NO_MARKS = { scores: new Map<string, number>(), ratings: new Map<string, number>() };

/** Rows of one batch that have the same prompt, by their places in it. */
interface Group {
  source: number;
  places: number[];
}

function size(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}

/** Equal for equal sources, from a glance at them. Two that are confused only share a worker. */
function fingerprint({ prompt, request }: CleanedRow): number {
  const [first = request] = prompt.source;
  const middle = Math.max(0, (first.length >> 1) - 32);
  return (hash32(first.slice(middle, middle + 64)) + first.length) >>> 2;
}

/** Groups of one source come out next to each other, so a worker reads it once. */
function groupByPrompt(rows: readonly CleanedRow[]): Group[] {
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

/** Text ends here: the row keeps its ids and remarks, and each side its numbers. */
function withoutText(row: CleanedRow, a: Side, b: Side | null): MeasuredRow {
  const { id, hash, time, stamped, origin, line, sequence, request, tags } = row;
  const { rater, choice, thumb, verdicts, targeted } = row;
  const kind = row.b === null ? 'output' : 'comparison';
  // biome-ignore format: spelt out because a rest pattern is several times slower
  return {
    kind, id, hash, time, stamped, origin, line, sequence, request, tags, rater, choice, thumb, verdicts, targeted,
    outputs: [], a, b, probabilityA: Number.NaN, reasons: [], model: null,
  };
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

  async process({ cleaned }: Batches): Promise<Batches> {
    const rows = cleanedLayout.rows(cleaned);
    if (rows.length === 0) return {};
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
    const measured = new Array<MeasuredRow>(rows.length);
    await Promise.all(
      [...shares].map(async ([worker, { groups, jobs, routes }]) => {
        const results = await this.#thread(worker).run(jobs);
        for (const route of routes) this.#router.release(route);
        this.#account(results);
        this.#fill(measured, rows, groups, results);
      }),
    );
    return { featurized: this.#layout.batch(measured) };
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  #thread(worker: number): Thread {
    this.#threads[worker] ??= new Thread(this.#context.config);
    return this.#threads[worker];
  }

  #wantsBaseline({ b, prompt }: CleanedRow): boolean {
    return b === null && this.#context.config.baseline !== undefined && prompt.source.length > 0;
  }

  #jobFor({ places }: Group, rows: readonly CleanedRow[]): Job {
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
  #fill(
    measured: MeasuredRow[],
    rows: readonly CleanedRow[],
    groups: Group[],
    { states, values }: Results,
  ): void {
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
        measured[place] = withoutText(row, take(row.a), row.b && take(row.b));
      }
      for (const place of places) {
        if (!this.#wantsBaseline(rows[place])) continue;
        if (states[next] === ABSENT) next++;
        else measured[place].b = take(baseline);
      }
    }
  }

  /** Errors' messages may quote a text, so only names and codes are logged. */
  #account({ windows, metricFaults, baselineFaults }: Results): void {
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
