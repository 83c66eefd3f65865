import { type ModelFile, parseModel } from '../../lib/preference-model/model-file.ts';
import { SCORING_KEY, type Scorers } from '../../lib/preference-model/scorers.ts';
import { utf8 } from '../../lib/state/codecs.ts';
import type { Table } from '../../lib/state/table.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { ModelStatus } from '../../schemas/summary/fit.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import type { StatefulContext } from '../operator.ts';

const KEPT_MODELS = 10;

/** The promoted models, and which one scores: the pinned one, else the newest, else the starter. */
export class ModelRegistry {
  readonly #scorers: Scorers;
  readonly #isFixed: boolean;
  /** Each model's JSON under `model/ID`, and the scoring one's again under SCORING_KEY. */
  readonly #files: Table<string, string>;
  /** `models` are the newest first. */
  readonly #registry: { models: ModelStatus[]; pinned: string | null };

  constructor({ state, config }: StatefulContext, scorers: Scorers) {
    this.#scorers = scorers;
    this.#isFixed = config.model !== undefined;
    this.#files = state.table('models', utf8);
    this.#registry = state.value('retrain/registry', { models: [], pinned: null }, { changelog: 'state' });
  }

  load(): Promise<void> {
    return this.#scorers.swap(this.#files.get(SCORING_KEY) ?? null);
  }

  /** Refits go on during a pin, each measured against the newest model. */
  champion(): ModelFile {
    const [newest] = this.#registry.models;
    if (newest?.id === this.#scorers.file.status.id) return this.#scorers.file;
    const json = newest && this.#files.get(`model/${newest.id}`);
    return json ? parseModel(json) : this.#scorers.starterFile;
  }

  status(): Pick<Summary, 'model' | 'models'> {
    const { models, pinned } = this.#registry;
    const { status } = this.#scorers.file;
    return {
      model: { ...status, pinned: pinned === status.id },
      models: [...models, this.#scorers.starter.status],
    };
  }

  promote(model: ModelFile): Promise<void> {
    const registry = this.#registry;
    const all = [model.status, ...registry.models.filter(({ id }) => id !== model.status.id)];
    registry.models = all.filter(({ id }, place) => place < KEPT_MODELS || id === registry.pinned);
    this.#files.put(`model/${model.status.id}`, JSON.stringify(model));
    for (const status of all) if (!registry.models.includes(status)) this.#files.remove(`model/${status.id}`);
    return this.pin(registry.pinned);
  }

  canPin(id: string | null): boolean {
    if (this.#isFixed) throw new PlumblineError('usage', 'The `model` setting fixes the model.');
    return id === null || this.status().models.some((status) => status.id === id);
  }

  /** Null lets the newest model score. */
  pin(id: string | null): Promise<void> {
    this.#registry.pinned = id;
    // The starter ships with the package, so it is in no topic: the absence of a model stands for it.
    const json = this.#files.get(`model/${id ?? this.#registry.models[0]?.id}`);
    if (json === undefined) this.#files.remove(SCORING_KEY);
    else if (json !== this.#files.get(SCORING_KEY)) this.#files.put(SCORING_KEY, json);
    return this.#scorers.swap(json ?? null);
  }
}
