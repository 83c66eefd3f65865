import type { Explanation, FitFigures, SegmentFit } from '../../../schemas/summary/fit.ts';
import { columnWithRole } from '../../metrics/index.ts';
import { foldOf } from '../model-file.ts';
import type { CrossFit } from './cross-fit.ts';
import { figuresOf } from './figures.ts';
import { explainFit } from './importance.ts';
import { type Example, rowsWhere, type TrainingSet } from './training-set.ts';

/** Below this, an accuracy is uncertain by more than ten points either way. */
const FEWEST_VOTES = 100;
const FEWEST_REQUESTS = 10;

const NO_FIGURES: Record<keyof (FitFigures & Explanation), null> = {
  accuracy: null,
  accuracyLow: null,
  accuracyHigh: null,
  precision: null,
  recall: null,
  f1: null,
  auc: null,
  logLoss: null,
  calibrationError: null,
  longerWins: null,
  importance: null,
  shap: null,
  families: null,
  points: null,
};

/** Why these votes cannot be cross-validated, or null if they can. */
export function whyTooFew(examples: readonly Example[]): string | null {
  if (examples.length < FEWEST_VOTES) {
    return `Too few votes: ${examples.length} of the ${FEWEST_VOTES} needed, not counting ties and targeted votes.`;
  }
  const requests = [...new Set(examples.map(({ request }) => request))];
  if (requests.length < FEWEST_REQUESTS) {
    return `Too few requests: the votes are about ${requests.length}, and ${FEWEST_REQUESTS} are needed.`;
  }
  if (new Set(requests.map(foldOf)).size === 1) return 'Too few requests: they all fall in one fold.';
  return null;
}

export function untargeted(examples: readonly Example[]): Example[] {
  return examples.filter(({ targeted }) => !targeted);
}

/** For votes that are too few, or that make no training set. */
export function unfitted(examples: readonly Example[]): SegmentFit {
  const fair = untargeted(examples);
  const reason = whyTooFew(fair) ?? 'No metric tells the two texts of any pair apart.';
  return { fitVotes: fair.length, unfitted: reason, ...NO_FIGURES };
}

export async function describeFit(set: TrainingSet, { foldModels, margins }: CrossFit): Promise<SegmentFit> {
  if (whyTooFew(untargeted(set.examples))) return unfitted(set.examples);
  const length = columnWithRole(set.space.metrics, 'length-control');
  const outcomes = rowsWhere(set, (row) => !set.examples[row].targeted).map((row) => {
    const { request, a, b } = set.examples[row];
    const longerBy = a.values[length] - b.values[length];
    return { request, label: set.labels[row], margin: margins[row], longerBy };
  });
  const explanation = await explainFit(set, foldModels);
  return { fitVotes: outcomes.length, unfitted: null, ...figuresOf(outcomes), ...explanation };
}
