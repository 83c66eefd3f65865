import type { Verdict } from '../../../schemas/verdict.ts';
import { countBy, groupBy, mean, mostCommonFirst, sumBy } from '../../statistics/aggregates.ts';
import { oneLook } from '../../statistics/interval.ts';
import type { PpiEstimate, Unit } from '../../statistics/prediction-powered.ts';
import type { CandidatePair } from '../candidate-pairs.ts';
import { type Predictor, unitOf } from './predictors.ts';
import type { GateRule } from './rule.ts';

/** More raters than this are left out several at a time, which keeps the work linear in the votes. */
const MOST_GROUPS = 50;
/** The fewest raters from which the spread of their tastes is estimated. */
const MIN_RATERS = 5;

export interface VoteDecision {
  verdict: Verdict['verdict'];
  warnings: string[];
  /** The estimate that falls short, from which further votes are planned. */
  weakest: { winRate: PpiEstimate | null; units: readonly Unit[] };
}

/** The verdict that all of them support. */
function weakestOf(verdicts: readonly Verdict['verdict'][]): Verdict['verdict'] {
  if (verdicts.every((verdict) => verdict === verdicts[0])) return verdicts[0];
  return verdicts.some((verdict) => verdict === 'worse' || verdict === 'undecided')
    ? 'undecided'
    : 'no-worse';
}

/**
 * The verdict of the votes. It must survive leaving out any one named rater, unless that leaves no vote. With
 * several raters it must also exceed their differences in taste, which more votes from them do not average out.
 */
export function decideByVotes(
  requests: readonly (readonly CandidatePair[])[],
  all: VoteDecision['weakest'],
  predictors: readonly Predictor[],
  rule: GateRule,
): VoteDecision {
  const verdict = rule.verdictOn(all.winRate);
  if (all.winRate === null || verdict === 'undecided') return { verdict, warnings: [], weakest: all };
  const votes = requests.flat().flatMap(({ outcomes }) => outcomes);
  const counts = countBy(votes, ({ rater }) => (rater === undefined ? [] : [rater]));
  const raters = mostCommonFirst(counts);
  if (counts.get(raters[0]) === votes.length) {
    const warning = `Every vote is by ${JSON.stringify(raters[0])}, so the win rate is one person's taste.`;
    return { verdict, warnings: [warning], weakest: all };
  }

  const verdicts: Verdict['verdict'][] = [verdict];
  const values: number[] = [];
  for (const group of groupBy(raters.entries(), ([place]) => place % MOST_GROUPS).values()) {
    const leftOut = new Set<string | undefined>(group.map(([, rater]) => rater));
    const without = (pair: CandidatePair): CandidatePair => ({
      ...pair,
      outcomes: pair.outcomes.filter(({ rater }) => !leftOut.has(rater)),
    });
    const units = all.units.map((unit, i) =>
      unit.label ? unitOf(requests[i].map(without), predictors) : unit,
    );
    const winRate = rule.winRate(units);
    verdicts.push(rule.verdictOn(winRate));
    if (winRate === null || weakestOf(verdicts) === 'undecided') {
      const who = JSON.stringify(group[0][1]) + (group.length > 1 ? ` and ${group.length - 1} more` : '');
      const rest = winRate ? `the win rate is ${(100 * winRate.value).toFixed(1)}%` : 'too few votes remain';
      const warning = `The votes' verdict does not hold without the rater ${who}: ${rest}. Collect votes from other raters.`;
      return { verdict: 'undecided', warnings: [warning], weakest: { winRate, units } };
    }
    values.push(winRate.value);
  }

  if (values.length >= MIN_RATERS) {
    // The jackknife's interval, with the rater as the independent unit.
    const [centre, size, { value }] = [mean(values), values.length, all.winRate];
    const halfWidth = oneLook(size) * Math.sqrt((1 - 1 / size) * sumBy(values, (one) => (one - centre) ** 2));
    verdicts.push(rule.verdictOn({ value, low: value - halfWidth, high: value + halfWidth }));
  }
  const supported = weakestOf(verdicts);
  const warning = `The ${raters.length} raters differ too much for their votes to decide. Collect votes from more raters.`;
  return { verdict: supported, warnings: supported === 'undecided' ? [warning] : [], weakest: all };
}
