import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Vote } from '../../schemas/evidence.ts';
import type { MetricId } from '../../schemas/rows.ts';
import type { Findings } from '../../schemas/summary/findings.ts';
import { MetricSpace } from '../metrics/metric-space.ts';
import { segmentFindings } from './agreement.ts';
import { judgeFindings } from './judges.ts';
import { leaderboard } from './leaderboard.ts';
import { aucs, thumbFindings } from './opinions.ts';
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
  return {
    segments: Object.fromEntries(
      [...segments].map(([name, members]) => [name, segmentFindings(name, members, predictors, config)]),
    ),
    systems: Object.fromEntries(standings),
    winRateStudy: winRateStudy(standings, space.names, evidence, config),
    thumbs: thumbFindings(thumbs, space, config),
    ratings: {
      count: ratedOnAspect.length,
      auc: aucs(ratedOnAspect, ({ rating }) => Math.fround(rating), space, config),
      aspects: ratingStudy(rated, outOfFoldQuality, space, config),
    },
    ...judgeFindings(votes, evidence, predictors, lengthAdvantageOf, config),
    raters: raterFindings(votes, predictors, config),
  };
}
