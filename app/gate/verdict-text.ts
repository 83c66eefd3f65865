import type { Estimate } from '../../schemas/summary/findings.ts';
import type { ScoreCheck, Verdict } from '../../schemas/verdict.ts';
import { count, finePercent, interval, percent, plural, printable } from '../report/format.ts';

/** Writes a name that a user chose. */
type Quote = (name: string) => string;
type Row = [label: string, figure: string];

const inPoints = (share: number): string => `${(100 * share).toFixed(1)} points`;

function headline(verdict: Verdict, quote: Quote): string {
  const [candidate, anchor] = [verdict.candidate, verdict.anchor].map(quote);
  if (verdict.decidedBy === 'defects')
    return `${candidate} is worse than ${anchor}: it has clearly more defects.`;
  const basis =
    verdict.score && verdict.decidedBy === 'score' ? `, going by ${quote(verdict.score.name)}` : '';
  if (verdict.verdict === 'undecided')
    return `Can't tell yet: it is too early to rank ${candidate} against ${anchor}.`;
  if (verdict.verdict === 'no-worse')
    return `${candidate} is no worse than ${anchor}, within ${inPoints(verdict.margin)}${basis}.`;
  return `${candidate} is ${verdict.verdict} than ${anchor}${basis}.`;
}

function withInterval(estimate: Estimate): string {
  return `${finePercent(estimate.value)} (95% interval ${interval(estimate, finePercent)})`;
}

function figures(verdict: Verdict, quote: Quote): Row[] {
  const {
    winRate: value,
    low,
    high,
    votesAlone,
    votes,
    votedRequests,
    targetedVotes,
    pairs,
    score,
  } = verdict;
  const targeted = targetedVotes > 0 ? `, and ${count(targetedVotes)} targeted, which do not count` : '';
  const known = value !== null && low !== null && high !== null;
  const rows: Row[] = [
    [`${quote(verdict.candidate)} wins`, known ? withInterval({ value, low, high }) : 'too few votes to say'],
  ];
  const [missing] = verdict.defects;
  const lost = missing && missing.candidate > missing.anchor ? ', with missing outputs as lost' : '';
  if (votesAlone) rows.push(['votes alone say', withInterval(votesAlone) + lost]);
  if (score) {
    const rate = score.winRate ? withInterval(score.winRate) + lost : 'too little to go by';
    rows.push([`${quote(score.name)} alone says`, `${rate}, on ${plural(score.requests, 'request')}`]);
  }
  for (const { name, coverage, winRate, used } of verdict.predictors) {
    const use = used ? 'corrected by the votes' : 'not used';
    if (name !== score?.name)
      rows.push([
        `${quote(name)} says`,
        `${finePercent(winRate)}, on ${percent(coverage)} of the pairs; ${use}`,
      ]);
  }
  const raised = verdict.defects.filter(({ clearlyMore }) => clearlyMore);
  for (const { name, candidate, anchor, requests } of raised) {
    const theirs = `${count(anchor)} for ${quote(verdict.anchor)}`;
    rows.push([
      quote(name),
      `${count(candidate)} of ${plural(requests, 'request')}, against ${theirs}: clearly more`,
    ]);
  }
  if (raised.length === 0) rows.push(['defects', 'none is clearly more common']);
  return [
    ...rows,
    ['pairs', `${count(pairs)} on ${plural(verdict.requests, 'request')}`],
    ['votes', `${count(votes)} on ${plural(votedRequests, 'request')}${targeted}`],
  ];
}

function confirmation({ name, status, agreement, votes }: ScoreCheck, quote: Quote): string {
  const evidence = agreement
    ? `it agrees with ${withInterval(agreement)} of ${plural(votes, 'vote')}`
    : `these files have ${plural(votes, 'vote')} to check it by`;
  if (status === 'contradicted') return `People contradict ${quote(name)}, so it cannot decide: ${evidence}.`;
  return `People have ${status === 'confirmed' ? '' : 'not '}confirmed ${quote(name)}: ${evidence}.`;
}

function advice({ moreVotes, plannedGap, margin, requests, votedRequests }: Verdict): string[] {
  if (moreVotes === 0) return [];
  const gap = `${inPoints(plannedGap)} from ${margin > 0 ? finePercent(0.5 - margin) : 'even'}`;
  const plan = `About ${count(moreVotes)} more votes, each on a new request, would decide it if the true win rate is ${gap}.`;
  const unvoted = requests - votedRequests;
  return moreVotes > unvoted
    ? [
        plan,
        `That takes more pairs too: ${unvoted > 0 ? `only ${count(unvoted)}` : 'none'} of these requests ${unvoted > 1 ? 'lack' : 'lacks'} a vote.`,
      ]
    : [plan];
}

function notes(verdict: Verdict, quote: Quote): string[] {
  return [...(verdict.score ? [confirmation(verdict.score, quote)] : []), ...advice(verdict)];
}

/** The verdict for a terminal: the answer first, then the evidence, then what to do. */
export function verdictText(verdict: Verdict): string {
  const rows = figures(verdict, String);
  const width = Math.max(...rows.map(([label]) => label.length));
  const table = rows.map(([label, figure]) => `  ${label.padEnd(width)}  ${figure}`);
  return [[headline(verdict, String)], table, verdict.warnings, notes(verdict, String)]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n');
}

/** Backslashes would not do: GitHub still turns escaped text into mentions and links. */
function codeSpan(name: string): string {
  const longest = (name.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + space + printable(name) + space + fence;
}

/** A warning has its names as JSON strings. */
const QUOTED_NAME = /"(?:[^"\\]|\\.)*"/gs;

/** The same for a pull request. */
export function verdictMarkdown(verdict: Verdict): string {
  return [
    `### ${headline(verdict, codeSpan)}`,
    figures(verdict, codeSpan)
      .map(([label, figure]) => `- ${label}: ${figure}`)
      .join('\n'),
    ...verdict.warnings.map(
      (warning) => `> ${warning.replace(QUOTED_NAME, (name) => codeSpan(JSON.parse(name)))}`,
    ),
    ...notes(verdict, codeSpan),
  ].join('\n\n');
}
