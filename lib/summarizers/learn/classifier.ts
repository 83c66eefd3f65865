import { readFile } from 'node:fs/promises';
import { messageOf, PlumblineError } from '../../../schemas/errors/index.ts';
import { Booster, Matrix } from '../../preference-model/xgboost.ts';
import { sigmoid } from '../../statistics/logistic.ts';
import { seededRandom } from '../../statistics/random.ts';
import { FEATURES_VERSION } from './features.ts';

/** Few, shallow trees: a few hundred records must be enough. */
const PARAMETERS = { max_depth: 4, eta: 0.06, min_child_weight: 3, subsample: 0.8, colsample_bytree: 0.7 };
const ROUNDS = 150;

const MOST_ROWS = 100_000;

/** What `summarize --train` writes. */
export interface TrainedFile {
  version: number;
  method: 'supervised' | 'ctrlsum';
  /** XGBoost's JSON model. */
  trees: string;
  /** For `ctrlsum`: the mean number of keywords in each fifth of the references, shortest first. */
  buckets?: number[];
}

/** Labelled rows; of more than MOST_ROWS, a uniform sample (Vitter's reservoir), which bounds memory. */
export class Examples {
  readonly #kept: { row: number[]; label: number }[] = [];
  readonly #random = seededRandom(1);
  #offered = 0;

  /** The label is the share of the references for which the row was a positive. */
  add(row: number[], label: number): void {
    this.#offered++;
    const slot = this.#offered <= MOST_ROWS ? this.#kept.length : Math.floor(this.#random() * this.#offered);
    if (slot < MOST_ROWS) this.#kept[slot] = { row, label };
  }

  train(method: TrainedFile['method']): TrainedFile {
    const labels = Float32Array.from(this.#kept, ({ label }) => label);
    if (!labels.some(Boolean)) {
      throw new PlumblineError('nothing-to-learn', 'No reference shares a word with its source.');
    }
    using matrix = matrixOf(this.#kept.map(({ row }) => row));
    using booster = Booster.create(matrix.set('label', labels), PARAMETERS);
    booster.boost(matrix, ROUNDS);
    return { version: FEATURES_VERSION, method, trees: booster.save() };
  }
}

function matrixOf(rows: readonly number[][]): Matrix {
  const columns = rows[0].length;
  const values = new Float32Array(rows.length * columns);
  for (const [r, row] of rows.entries()) values.set(row, r * columns);
  return new Matrix(values, columns);
}

export class Classifier {
  readonly buckets: readonly number[] | undefined;
  readonly #booster: Booster;

  constructor({ trees, buckets }: TrainedFile) {
    this.buckets = buckets;
    this.#booster = Booster.load(trees);
  }

  probabilities(rows: readonly number[][]): number[] {
    if (rows.length === 0) return [];
    using matrix = matrixOf(rows);
    return Array.from(this.#booster.predict(matrix), sigmoid);
  }

  close(): void {
    this.#booster[Symbol.dispose]();
  }
}

export async function openClassifier(path: string, method: TrainedFile['method']): Promise<Classifier> {
  let file: Partial<TrainedFile> | null;
  try {
    file = JSON.parse(await readFile(path, 'utf8'));
  } catch (cause) {
    const reason = cause instanceof SyntaxError ? 'it is not JSON' : messageOf(cause);
    throw new PlumblineError('not-trained', `Cannot read ${path}: ${reason}.`, { cause });
  }
  if (file?.method !== method || typeof file.trees !== 'string') {
    throw new PlumblineError('not-trained', `${path} was not trained for ${method}.`);
  }
  if (file.version !== FEATURES_VERSION) {
    throw new PlumblineError('not-trained', `${path} was trained by another release of Plumbline.`);
  }
  return new Classifier(file as TrainedFile);
}
