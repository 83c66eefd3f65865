import { readFileSync } from 'node:fs';
import type { Config } from '../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import type { Pair } from '../../schemas/evidence.ts';
import type { MetricId } from '../../schemas/rows.ts';
import { type ModelFile, parseModel, starterModel } from './model-file.ts';
import { type Explained, Scorer } from './scorer.ts';

/** The key, in the `models` topic, of the model that should be scoring. */
export const SCORING_KEY = 'scoring';

function readModel(path: string): ModelFile {
  let json: string;
  try {
    json = readFileSync(path, 'utf8');
  } catch (cause) {
    throw new PlumblineError('bad-config', `Cannot read the model: ${messageOf(cause)}`, { cause });
  }
  return parseModel(json);
}

/** The model that is scoring now, and the starter, which no refit changes. */
export class Scorers {
  readonly starter: Scorer;
  readonly starterFile: ModelFile;
  readonly #open: (file: ModelFile) => Scorer;
  readonly #isFixed: boolean;
  #current: Scorer;

  constructor({ config, metrics }: { config: Config; metrics: readonly MetricId[] }) {
    this.starterFile = starterModel(metrics);
    this.starter = new Scorer(this.starterFile, metrics, config);
    this.#open = (file) => new Scorer(file, metrics, config);
    this.#isFixed = config.model !== undefined;
    this.#current = config.model === undefined ? this.starter : this.#open(readModel(config.model));
  }

  get file(): ModelFile {
    return this.#current.file;
  }

  /** Null goes back to the starter. A model named in the config is never replaced. */
  async swap(json: string | null): Promise<void> {
    if (this.#isFixed) return;
    const former = this.#current;
    const file = json === null ? this.starterFile : parseModel(json);
    if (file.status.id === former.status.id) return;
    this.#current = json === null ? this.starter : this.#open(file);
    if (former !== this.starter) await former.close();
  }

  async predict(pairs: Pair[]): Promise<number[]> {
    return Array.from(await this.#current.predict(pairs));
  }

  explain(pairs: Pair[]): Promise<Explained[]> {
    return this.#current.explain(pairs);
  }

  async close(): Promise<void> {
    for (const scorer of new Set([this.#current, this.starter])) await scorer.close();
  }
}
