import { sumBy } from '../../statistics/aggregates.ts';
import type { Scorer } from '../scorer.ts';
import { evenSample, logLoss, rowsWhere, type TrainingSet } from './training-set.ts';

/** With fewer votes on unseen requests the comparison is noise, so the whole window is used instead. */
const FEWEST_UNSEEN = 100;
const MOST_JUDGED = 20_000;

/**
 * Whether a refit's held-out `margins` are no worse, in log loss, than the scoring model's predictions
 * on the requests that came after that model. Neither has seen the request of a vote that it is judged on.
 */
export async function shouldPromote(
  set: TrainingSet,
  margins: Float64Array,
  scorer: Scorer,
): Promise<boolean> {
  const fair = rowsWhere(set, (row) => !set.examples[row].targeted);
  const unseen = fair.filter((row) => !scorer.hasSeen(set.examples[row].request));
  const enough = [unseen, fair].find((rows) => rows.length >= FEWEST_UNSEEN);
  const rows = evenSample(enough ?? rowsWhere(set, () => true), MOST_JUDGED);
  const examples = rows.map((row) => set.examples[row]);
  // The refit is judged by its fold models, so the scoring model is too.
  const incumbent = await scorer.margins(examples, true);
  const excess = (row: number, i: number): number =>
    set.weights[row] * (logLoss(margins[row], set.labels[row]) - logLoss(incumbent[i], set.labels[row]));
  return sumBy(rows, excess) <= 0;
}
