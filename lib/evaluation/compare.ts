import type { Config } from '../../schemas/config/index.ts';
import type { DefectCount, PredictorUse, Verdict } from '../../schemas/verdict.ts';
import { sumBy } from '../statistics/aggregates.ts';
import { byRequest } from '../statistics/by-request.ts';
import { findCandidatePairs } from './candidate-pairs.ts';
import { countDefects, EMPTY, type GateInput, MISSING } from './gate/defect-counts.ts';
import { choosePredictors, meanOf, predictorsOf, samplingWarnings, unitOf } from './gate/predictors.ts';
import { decideByVotes } from './gate/raters.ts';
import { GateRule } from './gate/rule.ts';
import { checkScore } from './gate/score-check.ts';
import type { VotedPair } from './voted-pair.ts';

export interface GateOptions extends GateInput {
  candidate: string;
  judges?: readonly string[];
  margin?: number;
  once?: boolean;
  /** The score that decides where votes do not. */
  decideBy?: string;
  /** How many records were read, and how many of those could not be used. */
  records?: { read: number; rejected: number };
}

/** A comparison in which the candidate has no text is rejected, so rejections can hide its failures. */
const MOST_REJECTED = 0.05;

/** People outrank the defect metrics, which can be wrong, but no vote excuses giving no answer. */
function decide(
  byVotes: Verdict['verdict'],
  defects: readonly DefectCount[],
  byScore: Verdict['verdict'],
): Pick<Verdict, 'verdict' | 'decidedBy'> {
  const raised = defects.filter(({ clearlyMore }) => clearlyMore).map(({ name }) => name);
  if (raised.includes(MISSING) || raised.includes(EMPTY)) return { verdict: 'worse', decidedBy: 'defects' };
  if (byVotes !== 'undecided') return { verdict: byVotes, decidedBy: 'votes' };
  if (raised.length > 0) return { verdict: 'worse', decidedBy: 'defects' };
  return { verdict: byScore, decidedBy: byScore === 'undecided' ? null : 'score' };
}

function missingWarnings({ candidate, anchor, requests }: DefectCount): string[] {
  if (candidate === 0) return [];
  return [
    `The candidate has no output for ${candidate} of ${requests} requests, and the anchor for ${anchor}. Any excess counts as lost. If the candidate was given only some of the requests, add \`--ignore-missing\`.`,
  ];
}

/** Says so even where they are too few to fail the candidate. */
function emptyWarnings({ candidate, anchor, requests }: DefectCount): string[] {
  if (candidate <= anchor) return [];
  return [
    `The candidate's text is empty for ${candidate} of ${requests} requests, and the anchor's for ${anchor}.`,
  ];
}

function rejectionWarnings(
  { read, rejected }: { read: number; rejected: number },
  blocks: boolean,
): string[] {
  if (rejected === 0) return [];
  const effect = blocks ? ' That is too many to pass the candidate: fix them, or take them out.' : '';
  return [
    `These figures leave out the rejected records, ${rejected} of ${read}, which may hide the candidate's failures.${effect}`,
  ];
}

/** The release gate: does `candidate` beat `config.anchor`? Predictions must not have seen the votes. */
export function compareSystems(stored: Iterable<VotedPair>, config: Config, options: GateOptions): Verdict {
  const {
    candidate,
    judges,
    margin = 0,
    once = false,
    decideBy,
    records = { read: 0, rejected: 0 },
  } = options;
  // `stored` can be read only once, and a score is confirmed by the votes on all systems.
  const all = decideBy === undefined ? null : [...stored];
  const pairs = findCandidatePairs(all ?? stored, candidate, config);
  const requests = byRequest(pairs);
  // The pairs are in the order of a hash, so a request's first is a random one.
  const defects = countDefects(
    requests.map(([first]) => first),
    options,
    [candidate, config.anchor],
    margin,
  );
  const [missing, empty] = defects;
  // The anchor's missing outputs offset the candidate's, but win it nothing: nobody has seen those texts.
  const lost = Math.max(0, missing.candidate - missing.anchor);
  const rule = new GateRule({ margin, once, forfeited: lost / (requests.length + lost) });

  const names = choosePredictors(pairs, judges);
  const predictors = predictorsOf(names, pairs);
  const units = requests.map((ofRequest) => unitOf(ofRequest, predictors));
  const labels = units.flatMap(({ label }) => label ?? []);
  const winRate = rule.winRate(units);
  const alone = rule.winRate(labels.map((label) => ({ label, predictions: [] })));
  const byVotes = decideByVotes(requests, { winRate, units }, predictors, rule);

  const score = decideBy === undefined ? null : checkScore(decideBy, requests, all ?? [], rule, config);
  const isOverruled = score?.status === 'contradicted' || rule.verdictOn(winRate) === 'worse';
  const decision = decide(
    byVotes.verdict,
    defects,
    rule.verdictOn(score && !isOverruled ? score.winRate : null),
  );
  const isWithheld =
    (decision.verdict === 'better' || decision.verdict === 'no-worse') &&
    records.rejected > MOST_REJECTED * records.read;
  const { moreVotes, plannedGap } = rule.plan(byVotes.weakest.winRate, byVotes.weakest.units);

  return {
    format: 1,
    anchor: config.anchor,
    candidate,
    ...(isWithheld ? { verdict: 'undecided', decidedBy: null } : decision),
    margin,
    once,
    winRate: winRate?.value ?? null,
    low: winRate?.low ?? null,
    high: winRate?.high ?? null,
    votesAlone: alone && { value: alone.value, low: alone.low, high: alone.high },
    pairs: pairs.length,
    requests: units.length,
    votes: sumBy(labels, ({ trials }) => trials),
    votedRequests: labels.length,
    targetedVotes: sumBy(pairs, ({ targetedVotes }) => targetedVotes),
    predictors: names.map(
      (name, index): PredictorUse => ({
        name,
        coverage: pairs.filter(({ picks }) => picks.has(name)).length / pairs.length,
        winRate: meanOf(units, ({ predictions }) => predictions[index]),
        used: winRate?.predictors.some((used) => predictors[used.index].name === name) ?? false,
      }),
    ),
    defects,
    score,
    moreVotes: decision.verdict === 'undecided' ? moreVotes : 0,
    plannedGap,
    warnings: [
      ...rejectionWarnings(records, isWithheld),
      ...missingWarnings(missing),
      ...emptyWarnings(empty),
      ...byVotes.warnings,
      ...samplingWarnings(winRate, predictors),
    ],
  };
}
