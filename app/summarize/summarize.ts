import { openBaseline } from '../../lib/summarizers/index.ts';
import { digest } from '../../operators/clean/hash.ts';
import type { Config } from '../../schemas/config/index.ts';
import { hasErrorCode, PlumblineError } from '../../schemas/errors/index.ts';
import type { CleanedRow, Prompt } from '../../schemas/rows.ts';
import { printSkipped, readSources, writeRecord } from './sources.ts';

export interface SummarizeOptions {
  query?: string;
  entity?: string[];
  keyword?: string[];
  system?: string;
}

const DEFAULT_WORDS = 100;
const LONGEST_ID = 256;

/** One source may be too long for an endpoint. This many failures in a row mean that it is down. */
const MOST_FAILURES = 3;

function withOptions(prompt: Prompt, { query, entity, keyword }: SummarizeOptions): Prompt {
  const { entities = [], keywords = [], words = Number.NaN } = prompt.controls ?? {};
  const controls = { entities: entity ?? entities, keywords: keyword ?? keywords, words };
  return {
    ...prompt,
    query: query ?? prompt.query,
    controls: entity || keyword ? controls : prompt.controls,
  };
}

function unlessEmpty<Item>(items: readonly Item[]): readonly Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** A whole output record, which `run` pairs with the other outputs of its request. */
function outputRecord(row: CleanedRow, prompt: Prompt, text: string, system: string): object {
  const { source, references, title, query, language, controls } = prompt;
  const id = `${row.id}:${system}`;
  return {
    id: Buffer.byteLength(id) <= LONGEST_ID ? id : digest(id),
    request: row.request,
    time: row.stamped ? undefined : new Date(row.time).toISOString(),
    system,
    text,
    source: source.length === 1 ? source[0] : source,
    references: unlessEmpty(references),
    title: title ?? undefined,
    query: query ?? undefined,
    language,
    controls: controls
      ? {
          keywords: unlessEmpty(controls.keywords),
          entities: unlessEmpty(controls.entities),
          words: controls.words || undefined,
        }
      : undefined,
    tags: row.tags.size > 0 ? Object.fromEntries(row.tags) : undefined,
  };
}

export async function summarize(files: string[], options: SummarizeOptions, config: Config): Promise<void> {
  const { bucket, prompt: opening } = config.summarize;
  if ((bucket ?? opening) !== undefined && config.baseline !== 'ctrlsum') {
    throw new PlumblineError('usage', '--bucket and --prompt are for --method ctrlsum.');
  }
  const system = options.system || (config.baseline as string);
  const baseline = await openBaseline(config);
  let written = 0;
  let failuresInRow = 0;
  let failure: PlumblineError | undefined;
  try {
    for await (const row of readSources(files, config)) {
      const prompt = withOptions(row.prompt, options);
      const words = config.summarize.words ?? Math.ceil(prompt.controls?.words || DEFAULT_WORDS);
      try {
        await writeRecord(outputRecord(row, prompt, await baseline.summarize(prompt, words), system));
        written++;
        failuresInRow = 0;
      } catch (error) {
        if (!hasErrorCode(error)) throw error;
        printSkipped(row, error.code, error.message);
        failure = error;
        if (error.code === 'endpoint-failed' && ++failuresInRow === MOST_FAILURES) break;
      }
    }
  } finally {
    await baseline.close();
  }
  if (failure?.code === 'endpoint-failed') throw failure;
  if (written === 0)
    throw failure ?? new PlumblineError('nothing-summarized', 'No record could be summarized.');
}
