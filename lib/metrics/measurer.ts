import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import type { MetricId, Prompt } from '../../schemas/rows.ts';
import type { Encoder } from '../neural/encoder.ts';
import { Text } from '../text/text.ts';
import { vocabularyFor } from '../text/vocabulary.ts';
import type { CustomMetric } from './custom.ts';
import { alignEmbeddings, embedPrompt, NO_EMBEDDINGS } from './embeddings.ts';
import { type MetricSettings, selectMetrics } from './index.ts';
import type { Metric } from './metric.ts';
import { MetricContext } from './metric-context.ts';
import { PromptIndex } from './prompt-index.ts';
import { SourceIndex } from './source-index.ts';

/** Few, because indexing a source is cheap, and what outlives its batch slows the garbage collector. */
const RECENT_SOURCES = 4;

export interface Measurement {
  /** One per metric, NaN where missing. */
  values: Float64Array;
  isReference: boolean;
}

export interface MeasurerOptions {
  /** Custom metrics beside those that the config names. */
  metrics?: readonly CustomMetric[];
  /** Called when a custom metric throws, whose value is then missing. Without it, `measure` fails. */
  onFault?(metric: string): void;
  /** Wraps each call of a custom metric, which is given by its place in `metrics`. */
  supervise?(metric: number, measure: () => Promise<number>): Promise<number>;
}

/** Computes every metric for texts, in this thread. Calls may overlap. */
export interface Measurer {
  metrics: readonly MetricId[];
  /** Absent on the `fast` profile. */
  encoder: Encoder | undefined;
  measure(prompt: Prompt, texts: readonly string[]): Promise<Measurement[]>;
  close(): Promise<void>;
}

export async function openMeasurer(config: MetricSettings, options: MeasurerOptions = {}): Promise<Measurer> {
  const { builtIn, custom, ids } = await selectMetrics(config, options.metrics);
  const neural = config.profile === 'standard' ? await import('../neural/encoder.ts') : undefined;
  const encoder = await neural?.openEncoder(config);
  const sources: SourceIndex[] = [];

  function sourceOf({ source, language }: Prompt): SourceIndex {
    const raw = source.filter((document) => document !== '').join('\n');
    const vocabulary = vocabularyFor(language);
    const known = sources.find(({ text }) => text.vocabulary === vocabulary && text.raw === raw);
    if (known) return known;
    if (sources.unshift(new SourceIndex(raw, vocabulary)) > RECENT_SOURCES) sources.pop();
    return sources[0];
  }

  async function measureCustom(metric: CustomMetric, prompt: Prompt, text: string): Promise<number> {
    const references = metric.needs?.includes('references') ? prompt.references : [];
    try {
      const value = (await metric.measure({ ...prompt, references, text })) ?? Number.NaN;
      if (typeof value !== 'number')
        throw new TypeError(`it returned a ${typeof value}, not a number or null`);
      return Number.isFinite(value) ? value : Number.NaN;
    } catch (cause) {
      const message = `Custom metric ${metric.name} failed: ${messageOf(cause)}`;
      if (!options.onFault) throw new PlumblineError('bad-metric', message, { cause });
      options.onFault(metric.name);
      return Number.NaN;
    }
  }

  async function measure(prompt: Prompt, texts: readonly string[]): Promise<Measurement[]> {
    const promptIndex = new PromptIndex(prompt, sourceOf(prompt));
    const canMeasure = ({ needs = [] }: Metric | CustomMetric): boolean =>
      needs.every((need) => promptIndex.has[need]);
    const promptEmbeddings = encoder && (await embedPrompt(promptIndex, encoder));
    const measured = new Map<string, Measurement>();
    for (const raw of texts) {
      if (measured.has(raw)) continue;
      const embeddings = promptEmbeddings
        ? alignEmbeddings(await encoder.embed(raw, prompt.language), promptEmbeddings)
        : NO_EMBEDDINGS;
      const text = new Text(raw, promptIndex.vocabulary);
      const context = new MetricContext(text, promptIndex, embeddings, config.rouge);
      const values = new Float64Array(ids.length).fill(Number.NaN);
      for (let m = 0; m < builtIn.length; m++)
        if (canMeasure(builtIn[m])) values[m] = builtIn[m].measure(context);
      for (const [c, metric] of custom.entries()) {
        if (!canMeasure(metric)) continue;
        const call = (): Promise<number> => measureCustom(metric, prompt, raw);
        values[builtIn.length + c] = await (options.supervise?.(builtIn.length + c, call) ?? call());
      }
      measured.set(raw, { values, isReference: promptIndex.isReference(text) });
    }
    return texts.map((raw) => measured.get(raw) as Measurement);
  }

  return { metrics: ids, encoder, measure, close: async () => encoder?.close() };
}
