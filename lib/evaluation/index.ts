import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Opinion, Vote } from '../../schemas/evidence.ts';
import type { MetricId } from '../../schemas/rows.ts';
import type { Findings, LastChange } from '../../schemas/summary/findings.ts';
import { isTier } from '../../schemas/tiers.ts';
import { columnWithRole } from '../metrics/index.ts';
import { MetricSpace } from '../metrics/metric-space.ts';
import { segmentFindings } from './agreement.ts';
import { balancedAgreements } from './balanced-agreement.ts';
import { judgeFindings } from './judges.ts';
import { cutoffsOf } from './last-change.ts';
import { leaderboard } from './leaderboard.ts';
import { aucs, isUp, thumbFindings, withinLengthBands } from './opinions.ts';
import { lengthAdvantage } from './picks.ts';
import { predictorsOf } from './predictors.ts';
import { raterFindings } from './raters.ts';
import { ratingStudy } from './rating-study.ts';
import { winRateStudy } from './win-rate-study.ts';

export interface FindingsInput {
  config: Config;
  metrics: readonly MetricId[];
  evidence: Evidence;
  /** From `segmentVotes`. */
  segments: ReadonlyMap<string, readonly Vote[]>;
  /** By vote id: P(a is preferred), from a model that never saw the vote's request. */
  outOfFold: ReadonlyMap<string, number>;
  /** By opinion id: a rated text's quality, likewise. */
  outOfFoldQuality?: ReadonlyMap<string, number>;
  /** From `lastChanges`, and the votes joined so far, by which a change is found in the window. */
  changes?: Record<string, LastChange>;
  atVote?: number;
}

/** The findings that need no model training. */
export function findFindings(input: FindingsInput): Findings {
  const { config, metrics, evidence, segments, outOfFold, outOfFoldQuality = new Map() } = input;
  const space = new MetricSpace(metrics, evidence.scores, config.lowerIsBetter);
  const predictors = predictorsOf(evidence.votes, space, outOfFold, config.limits.scores);
  const votes = (segments.get('all') ?? []).filter(({ targeted }) => !targeted);
  const thumbs = evidence.opinions.filter(({ thumb }) => thumb !== null);
  const rated = evidence.opinions.filter(({ text }) => text.ratings.size > 0);
  const ratedOnAspect = rated.filter(({ rating }) => !Number.isNaN(rating));
  const lengthAdvantageOf = lengthAdvantage(metrics);
  const standings = leaderboard(votes, evidence, lengthAdvantageOf, config);
  const found = Object.fromEntries(
    [...segments].map(([name, members]) => [name, segmentFindings(name, members, predictors, config)]),
  );
  const { changes = {}, atVote = 0 } = input;
  const window = new Set(segments.get('all'));
  const cutoffs = cutoffsOf(changes, [...window], atVote);
  const balanced = [...segments].map(([name, members]) => {
    // A tier's own window reaches further back than that of `all`, beside which it is shown.
    const shared = isTier(name) ? members.filter((vote) => window.has(vote)) : members;
    const names = Object.keys(found[name].agreement ?? {});
    return [name, balancedAgreements(names, shared, predictors, lengthAdvantageOf, cutoffs, config)];
  });
  const adjust = withinLengthBands(columnWithRole(metrics, 'length-control'), cutoffs);
  const ratingOf = ({ rating }: Opinion): number => Math.fround(rating);
  return {
    segments: found,
    systems: Object.fromEntries(standings),
    winRateStudy: winRateStudy(standings, space.names, evidence, config),
    thumbs: thumbFindings(thumbs, space, config),
    ratings: {
      count: ratedOnAspect.length,
      auc: aucs(ratedOnAspect, ratingOf, space, config),
      aspects: ratingStudy(rated, outOfFoldQuality, space, config),
    },
    ...judgeFindings(votes, evidence, predictors, lengthAdvantageOf, config),
    raters: raterFindings(votes, predictors, config),
    grades: {
      changes,
      votes: Object.fromEntries(balanced),
      thumbs: aucs(thumbs, isUp, space, config, adjust),
      ratings: aucs(ratedOnAspect, ratingOf, space, config, adjust),
    },
  };
}
