import type { Estimate } from '../../schemas/summary/findings.ts';
import type { PredictorUse, Verdict } from '../../schemas/verdict.ts';
import { count, finePercent, interval, percent, plural, printable } from '../report/format.ts';

function headline({ verdict, candidate, anchor }: Verdict): string {
  if (verdict === 'undecided')
    return `Can't tell yet: it is too early to rank ${candidate} against ${anchor}.`;
  return `${candidate} is ${verdict} than ${anchor}.`;
}

function withInterval(estimate: Estimate): string {
  return `${finePercent(estimate.value)} (95% interval ${interval(estimate, finePercent)})`;
}

function predictorRow({ name, coverage, winRate, used }: PredictorUse): [string, string] {
  const use = used ? 'corrected by the votes' : 'not used';
  return [`${name} says`, `${finePercent(winRate)}, on ${percent(coverage)} of the pairs; ${use}`];
}

function figures(verdict: Verdict): [string, string][] {
  const { winRate: value, low, high, votesAlone, votes, votedRequests, targetedVotes, pairs } = verdict;
  const targeted = targetedVotes > 0 ? `, and ${count(targetedVotes)} targeted, which do not count` : '';
  const known = value !== null && low !== null && high !== null;
  return [
    [`${verdict.candidate} wins`, known ? withInterval({ value, low, high }) : 'too few votes to say'],
    ...(votesAlone ? [['votes alone say', withInterval(votesAlone)] as [string, string]] : []),
    ...verdict.predictors.map(predictorRow),
    ['pairs', `${count(pairs)} on ${plural(verdict.requests, 'request')}`],
    ['votes', `${count(votes)} on ${plural(votedRequests, 'request')}${targeted}`],
  ];
}

function advice({ moreVotes, plannedGap, requests, votedRequests }: Verdict): string[] {
  if (moreVotes === 0) return [];
  const gap = `${(100 * plannedGap).toFixed(1)} points from even`;
  const plan = `About ${count(moreVotes)} more votes, each on a new request, would decide it if the true win rate is ${gap}.`;
  const unvoted = requests - votedRequests;
  return moreVotes > unvoted
    ? [plan, `That takes more pairs too: ${count(unvoted)} of these requests lack a vote.`]
    : [plan];
}

/** The verdict for a terminal: the answer first, then the evidence, then what to do. */
export function verdictText(verdict: Verdict): string {
  const rows = figures(verdict);
  const width = Math.max(...rows.map(([label]) => label.length));
  const table = rows.map(([label, figure]) => `  ${label.padEnd(width)}  ${figure}`);
  return [[headline(verdict)], table, advice(verdict), verdict.warnings]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n');
}
