import type { Config } from '../../../schemas/config/index.ts';
import { SCORER } from '../../../schemas/names.ts';
import type { ScoreCheck } from '../../../schemas/verdict.ts';
import { byRequest, meansByRequest } from '../../statistics/by-request.ts';
import type { Unit } from '../../statistics/prediction-powered.ts';
import type { CandidatePair } from '../candidate-pairs.ts';
import { pickOfChoice, pickOfSpread, towards } from '../picks.ts';
import { MIN_REQUESTS } from '../sample-size.ts';
import { judgePicks, type VotedPair } from '../voted-pair.ts';
import { meanOf, requireJudge } from './predictors.ts';
import type { GateRule } from './rule.ts';

/** Whether people side with a score, by the votes on any two systems. Ties say nothing either way. */
function confirmationOf(
  name: string,
  voted: readonly VotedPair[],
  config: Config,
): Pick<ScoreCheck, 'agreement' | 'votes' | 'status'> {
  const matches = voted.flatMap(({ pair, votes }) => {
    const pick = name === SCORER ? pickOfSpread(pair.prediction - 0.5) : judgePicks(pair, config).get(name);
    return votes
      .filter(({ targeted, choice }) => !targeted && choice !== 'tie')
      .map(({ choice }) => ({ request: pair.request, agrees: towards(pickOfChoice(choice), pick ?? 0.5) }));
  });
  const [mean] = meansByRequest(byRequest(matches), 1, ({ agrees }, into) => into.fill(agrees));
  const agreement = mean.requests >= MIN_REQUESTS ? mean.estimate() : null;
  let status: ScoreCheck['status'] = 'unconfirmed';
  if (agreement && agreement.low > 0.5) status = 'confirmed';
  if (agreement && agreement.high < 0.5) status = 'contradicted';
  return { agreement, votes: mean.count, status };
}

/** The candidate's win rate if a score is taken at its word, and what people make of that score. */
export function checkScore(
  name: string,
  requests: readonly (readonly CandidatePair[])[],
  voted: readonly VotedPair[],
  rule: GateRule,
  config: Config,
): ScoreCheck {
  requireJudge(name, requests.flat());
  const units = requests
    .map((pairs) => meanOf(pairs, ({ picks }) => picks.get(name) ?? Number.NaN))
    .filter((value) => !Number.isNaN(value))
    .map((value): Unit => ({ predictions: [], label: { value, trials: 1, predictions: [] } }));
  const rate = rule.winRate(units);
  const winRate = rate && { value: rate.value, low: rate.low, high: rate.high };
  return { name, winRate, requests: units.length, ...confirmationOf(name, voted, config) };
}
