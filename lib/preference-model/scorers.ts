import { readFileSync } from 'node:fs';
import type { Config } from '../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import type { Pair } from '../../schemas/evidence.ts';
import type { MetricId, Reason } from '../../schemas/rows.ts';
import { type ModelFile, parseModel, starterModel } from './model-file.ts';
import { Scorer } from './scorer.ts';

/** The key, in the `models` topic, of the model that should be scoring. */
export const SCORING_KEY = 'scoring';

interface ScorerSettings {
  config: Config;
  metrics: readonly MetricId[];
}

export interface Explained {
  probabilityA: number;
  reasons: Reason[];
  /** Null when every model had seen the request. */
  model: string | null;
}

function readModel(path: string): ModelFile {
  let json: string;
  try {
    json = readFileSync(path, 'utf8');
  } catch (cause) {
    throw new PlumblineError('bad-config', `Cannot read the model: ${messageOf(cause)}`, { cause });
  }
  return parseModel(json);
}

/** The model that is scoring, and behind it the frozen starter, for requests that the former has seen. */
export class Scorers {
  readonly starter: Scorer;
  readonly starterFile: ModelFile;
  readonly #settings: ScorerSettings;
  #file: ModelFile;
  #current: Scorer;

  constructor(settings: ScorerSettings) {
    this.#settings = settings;
    this.starterFile = starterModel(settings.metrics);
    this.starter = new Scorer(this.starterFile, settings.metrics, settings.config);
    this.#file = settings.config.model === undefined ? this.starterFile : readModel(settings.config.model);
    this.#current = this.#open(this.#file);
  }

  get file(): ModelFile {
    return this.#file;
  }

  /** Null goes back to the starter. A model named in the config is never replaced. */
  async swap(json: string | null): Promise<void> {
    if (this.#settings.config.model !== undefined) return;
    const file = json === null ? this.starterFile : parseModel(json);
    if (file.status.id === this.#file.status.id) return;
    const former = this.#current;
    this.#current = this.#open(file);
    this.#file = file;
    if (former !== this.starter) await former.close();
  }

  async predict(pairs: Pair[]): Promise<number[]> {
    return this.#ask(pairs, async (scorer, some) => Array.from(await scorer.predict(some)), Number.isNaN);
  }

  async explain(pairs: Pair[]): Promise<Explained[]> {
    const explain = async (scorer: Scorer, some: Pair[]): Promise<Explained[]> =>
      (await scorer.explain(some)).map(({ probabilityA, reasons }) => {
        return { probabilityA, reasons, model: Number.isNaN(probabilityA) ? null : scorer.status.id };
      });
    return this.#ask(pairs, explain, ({ model }) => model === null);
  }

  async close(): Promise<void> {
    for (const scorer of new Set([this.#current, this.starter])) await scorer.close();
  }

  #open(file: ModelFile): Scorer {
    return file === this.starterFile
      ? this.starter
      : new Scorer(file, this.#settings.metrics, this.#settings.config);
  }

  async #ask<T>(
    pairs: Pair[],
    ask: (scorer: Scorer, pairs: Pair[]) => Promise<T[]>,
    refused: (answer: T) => boolean,
  ): Promise<T[]> {
    if (pairs.length === 0) return [];
    const scorer = this.#current;
    const answers = await ask(scorer, pairs);
    const seen = answers.flatMap((answer, i) => (refused(answer) ? [i] : []));
    if (scorer === this.starter || seen.length === 0) return answers;
    const again = await ask(
      this.starter,
      seen.map((i) => pairs[i]),
    );
    for (const [k, i] of seen.entries()) answers[i] = again[k];
    return answers;
  }
}
