import { type ModelFile, parseModel } from '../../lib/preference-model/model-file.ts';
import { SCORING_KEY, Scorers } from '../../lib/preference-model/scorers.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { ModelStatus } from '../../schemas/summary/fit.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import type { Context } from '../operator.ts';
import type { Journal } from './journal.ts';
import type { Store } from './store/store.ts';

const KEPT_MODELS = 10;
const KEY = 'roster';

interface Saved {
  /** The promoted models, newest first. */
  models: ModelStatus[];
  pinned: string | null;
}

/** The promoted models, and which one scores: the pinned one, else the newest, else the starter. */
export class Roster {
  readonly scorers: Scorers;
  readonly #store: Store;
  readonly #journal: Journal;
  #saved: Saved = { models: [], pinned: null };

  constructor(context: Context, store: Store, journal: Journal) {
    this.#store = store;
    this.#journal = journal;
    this.scorers = new Scorers(context);
  }

  async load(): Promise<void> {
    this.#saved = this.#journal.read(KEY, { models: [], pinned: null });
    await this.scorers.swap(this.#store.models.get(SCORING_KEY) ?? null);
  }

  /** Refits go on behind a pin, each measured against the newest model. */
  champion(): ModelFile {
    const [newest] = this.#saved.models;
    if (newest?.id === this.scorers.file.status.id) return this.scorers.file;
    const json = newest && this.#store.models.get(`model/${newest.id}`);
    return json ? parseModel(json) : this.scorers.starterFile;
  }

  status(): Pick<Summary, 'model' | 'models'> {
    const { models, pinned } = this.#saved;
    const { status } = this.scorers.file;
    return {
      model: { ...status, pinned: pinned === status.id },
      models: [...models, this.scorers.starter.status],
    };
  }

  async promote(model: ModelFile): Promise<void> {
    const { pinned } = this.#saved;
    const all = [model.status, ...this.#saved.models.filter(({ id }) => id !== model.status.id)];
    const models = all.filter(({ id }, place) => place < KEPT_MODELS || id === pinned);
    const retired = all.filter((status) => !models.includes(status));
    this.#journal.write('models', [
      { key: `model/${model.status.id}`, value: JSON.stringify(model) },
      ...retired.map(({ id }) => ({ key: `model/${id}`, value: null })),
    ]);
    await this.#settle({ models, pinned });
  }

  /** Null lets the newest model score again. */
  async pin(id: string | null): Promise<void> {
    if (id !== null && !this.status().models.some((status) => status.id === id)) {
      throw new PlumblineError('unknown-model', 'No kept model has that id.');
    }
    await this.#settle({ models: this.#saved.models, pinned: id });
  }

  async #settle(saved: Saved): Promise<void> {
    this.#saved = saved;
    this.#journal.set(KEY, saved);
    // The starter ships with the package, so it is in no topic: the absence of a model stands for it.
    const value = this.#store.models.get(`model/${saved.pinned ?? saved.models[0]?.id}`) ?? null;
    if (value !== (this.#store.models.get(SCORING_KEY) ?? null))
      this.#journal.write('models', [{ key: SCORING_KEY, value }]);
    await this.scorers.swap(value);
  }
}
