import type { Config } from '../../schemas/config/index.ts';
import type { Vote } from '../../schemas/evidence.ts';
import type { Agreement, SegmentFindings } from '../../schemas/summary/findings.ts';
import { byRequest, meansByRequest } from '../statistics/by-request.ts';
import type { Predictors } from './predictors.ts';
import { hasEnoughData, MIN_REQUESTS } from './sample-size.ts';
import { describeSegment } from './segments.ts';

export function segmentFindings(
  name: string,
  votes: readonly Vote[],
  predictors: Predictors,
  config: Config,
): SegmentFindings {
  const decisive = votes.filter(({ choice, targeted }) => choice !== 'tie' && !targeted);
  const requests = byRequest(decisive);
  const enough = hasEnoughData({ count: decisive.length, requests: requests.length }, config);
  const means = meansByRequest(requests, predictors.names.length, (vote, picks): void => {
    predictors.picks(vote, picks);
    if (vote.choice === 'b') for (let m = 0; m < picks.length; m++) picks[m] = 1 - picks[m];
  });
  const agreements = means.flatMap((mean, m): [string, Agreement][] => {
    if (!hasEnoughData(mean, config)) return [];
    return [[predictors.names[m], { ...mean.estimate(), votes: mean.count, requests: mean.requests }]];
  });
  return {
    votes: votes.length,
    decisive: decisive.length,
    requests: requests.length,
    tooFew: enough
      ? null
      : `Too few votes: it takes ${config.minVotes} decisive ones on ${MIN_REQUESTS} requests, and this segment has ${decisive.length} on ${requests.length}.`,
    definition: describeSegment(name, config),
    agreement: enough ? Object.fromEntries(agreements) : null,
  };
}
