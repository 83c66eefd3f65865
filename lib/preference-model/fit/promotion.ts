import type { Config } from '../../../schemas/config/index.ts';
import type { MetricId } from '../../../schemas/rows.ts';
import { sumBy } from '../../statistics/aggregates.ts';
import type { ModelFile } from '../model-file.ts';
import { Scorer } from '../scorer.ts';
import { lossOf, rowsWhere, type TrainingSet, thin } from './training-set.ts';

/** Fewer later votes than this would decide by luck, so the whole window decides instead. */
const FEWEST_LATER = 100;
const MOST_JUDGED = 20_000;

/**
 * Whether a refit's held-out `margins` are no worse, in log loss, than the scoring model's predictions
 * on the requests that came after that model. Neither has seen the request of a vote that it is judged on.
 */
export async function deservesPromotion(
  set: TrainingSet,
  margins: Float64Array,
  scoring: ModelFile,
  metrics: readonly MetricId[],
  config: Config,
): Promise<boolean> {
  const scorer = new Scorer(scoring, metrics, config);
  try {
    const fair = rowsWhere(set, (row) => !set.examples[row].targeted);
    const later = fair.filter((row) => !scorer.hasSeen(set.examples[row].request));
    const enough = [later, fair].find((rows) => rows.length >= FEWEST_LATER);
    const rows = thin(enough ?? rowsWhere(set, () => true), MOST_JUDGED);
    // The refit is judged by members that lack a fold, so its rival is too.
    const rival = await scorer.heldOutMargins(rows.map((row) => set.examples[row]));
    const excess = (row: number, i: number): number =>
      set.weights[row] * (lossOf(margins[row], set.labels[row]) - lossOf(rival[i], set.labels[row]));
    return sumBy(rows, excess) <= 0;
  } finally {
    await scorer.close();
  }
}
