import type { Vote } from '../../schemas/evidence.ts';
import { SCORER } from '../../schemas/names.ts';
import type { MetricSpace } from '../metrics/metric-space.ts';
import { countBy, mostCommonFirst } from '../statistics/aggregates.ts';
import { pickOfChoice, pickOfSpread, verdictKey } from './picks.ts';

/** Everything that predicts a vote: the metrics and scores, then the pairwise judges, then our scorer. */
export interface Predictors {
  /** The names under which the votes' pairs have verdicts: the commonest, sorted. */
  judges: readonly string[];
  names: readonly string[];
  /** Writes one pick for each of `names`. */
  picks(vote: Vote, into: Float64Array): void;
}

export function predictorsOf(
  votes: readonly Vote[],
  space: MetricSpace,
  outOfFold: ReadonlyMap<string, number>,
  mostJudges: number,
): Predictors {
  const counts = countBy(votes, ({ verdicts }) => verdicts.keys());
  const judges = mostCommonFirst(counts).slice(0, mostJudges).sort();
  function picks(vote: Vote, into: Float64Array): void {
    space.spread(vote, into);
    let m = 0;
    for (const width = space.names.length; m < width; m++) into[m] = pickOfSpread(into[m]);
    for (const judge of judges) into[m++] = pickOfChoice(vote.verdicts.get(judge));
    // By a model that never saw the request: the refit's, or else the one that scored it.
    const heldOut = outOfFold.get(vote.id) ?? Number.NaN;
    into[m] = pickOfSpread((Number.isNaN(heldOut) ? vote.prediction : heldOut) - 0.5);
  }
  const names = [...space.names, ...judges.map((judge) => verdictKey(judge, space.names)), SCORER];
  return { judges, names, picks };
}
