import type { Vote } from '../../schemas/evidence.ts';
import { SCORER } from '../../schemas/names.ts';
import type { MetricSpace } from '../metrics/metric-space.ts';
import { countBy, mostCommonFirst } from '../statistics/aggregates.ts';
import { pickOfChoice, pickOfSpread, verdictKey } from './picks.ts';

/** Everything that predicts a vote: the metrics and scores, then the pairwise judges, then our scorer. */
export class Predictors {
  readonly space: MetricSpace;
  readonly judges: readonly string[];
  readonly names: readonly string[];
  readonly #outOfFold: ReadonlyMap<string, number>;

  constructor(space: MetricSpace, judges: readonly string[], outOfFold: ReadonlyMap<string, number>) {
    this.space = space;
    this.judges = judges;
    this.names = [...space.names, ...judges.map((judge) => verdictKey(judge, space.names)), SCORER];
    this.#outOfFold = outOfFold;
  }

  /** P(a is preferred) by a model that never saw the request: the refit's, or else the one that scored it. */
  #prediction(vote: Vote): number {
    const outOfFold = this.#outOfFold.get(vote.id) ?? Number.NaN;
    return Number.isNaN(outOfFold) ? vote.prediction : outOfFold;
  }

  /** Writes one pick for each of `names`. */
  picks(vote: Vote, into: Float64Array): Float64Array {
    this.space.spread(vote, into);
    let m = 0;
    for (const width = this.space.names.length; m < width; m++) into[m] = pickOfSpread(into[m]);
    for (const judge of this.judges) into[m++] = pickOfChoice(vote.verdicts.get(judge));
    into[m] = pickOfSpread(this.#prediction(vote) - 0.5);
    return into;
  }
}

/** The names under which the votes' pairs have verdicts: the commonest, up to `limit`, sorted. */
export function pairwiseJudges(votes: readonly Vote[], limit: number): string[] {
  const counts = countBy(votes, ({ verdicts }) => verdicts.keys());
  return mostCommonFirst(counts).slice(0, limit).sort();
}
