import { hash32 } from '../../statistics/hash.ts';
import { decodeSeen, encodeSeen, type ModelContent } from '../model-file.ts';
import { type CrossFit, crossFit, fitWhole } from './cross-fit.ts';
import { type SearchBudget, searchRecipe } from './search.ts';
import type { TrainingSet } from './training-set.ts';
import { type Recipe, TreeGrower } from './trees.ts';

export interface Trained {
  content: ModelContent;
  fit: CrossFit;
  recipe: Recipe;
}

/** Every member of a model. The whole one follows a given recipe, or one searched for within a budget. */
export function train(set: TrainingSet, plan: Recipe | SearchBudget): Trained {
  using grower = new TreeGrower(set);
  const fit = crossFit(set, grower);
  const recipe = 'trials' in plan ? searchRecipe(set, grower, fit, plan).recipe : plan;
  const requests = set.examples.map(({ request }) => hash32(request));
  const content = {
    columns: set.columns,
    whole: fitWhole(set, grower, recipe, fit),
    withoutFold: fit.members,
    seen: encodeSeen([...requests, ...decodeSeen(set.prior?.seen ?? '')]),
  };
  return { content, fit, recipe };
}
