import { describeMetric } from '../../../lib/metrics/index.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { TIERS } from '../../../schemas/tiers.ts';
import {
  type Column,
  estimateColumns,
  fold,
  foldedTable,
  lacking,
  name,
  nameColumn,
  note,
  type Section,
  table,
  tag,
  withCode,
} from '../blocks.ts';
import { count, decimal, percent } from '../format.ts';
import { type Content, html } from '../html.ts';
import {
  entry,
  GRADE_WORDS,
  gradeOf,
  isCandidate,
  isUsers,
  leadersFirst,
  OURS,
  type Standing,
  standingsOf,
} from '../standings.ts';

const LISTED_SEGMENTS = 100;

function describe(summary: Summary, metric: string): string | undefined {
  if (OURS.includes(metric)) return 'Plumbline’s model, on requests that it had not seen.';
  if (!isUsers(summary, metric)) return describeMetric(metric);
  const { kind, lowerIsBetter } = summary.judges[metric];
  return kind === 'verdict'
    ? 'Your pairwise judge.'
    : `Your score${lowerIsBetter ? '; lower is better' : ''}.`;
}

/** Metrics against one human signal, the leaders first. Thumbs and ratings use it too. */
export function standingsTable(summary: Summary, standings: Standing[], more: Column<Standing>[]): Content {
  const byVotes = standings[0].signal === 'votes';
  const columns: Column<Standing>[] = [
    {
      head: 'Metric',
      kind: 'name',
      cell: ({ metric }) => [
        name(metric),
        byVotes && html`<small class="about">${withCode(describe(summary, metric))}</small>`,
      ],
    },
    { head: 'Verdict', kind: 'words', cell: ({ grade }) => tag(GRADE_WORDS[grade], grade) },
    ...estimateColumns(standings, {
      head: byVotes ? 'Agreement' : 'AUC',
      estimateOf: (row) => row.estimate,
      format: byVotes ? percent : decimal,
      mark: 0.5,
      toneOf: (row) => row.grade,
    }),
    ...more,
  ];
  return foldedTable(columns, leadersFirst(summary, standings), 'metrics');
}

function tierColumn(summary: Summary, tier: string): Column<Standing> {
  const cell = ({ metric, grade }: Standing): Content => {
    const estimate = entry(summary.segments[tier].agreement, metric);
    return html`<span class="${estimate && grade !== 'fell' && gradeOf(estimate) === 'agrees' ? 'strong' : 'faint'}">${percent(estimate?.value)}</span>`;
  };
  return { head: tier, kind: 'minor', cell };
}

function segmentList(summary: Summary): Content {
  const best = (segment: string): Content => {
    const leaders = standingsOf(summary, 'votes', segment)
      .filter((standing) => standing.grade === 'agrees' && isCandidate(standing))
      .slice(0, 3)
      .map(({ metric, estimate }) => html`<div>${name(metric)} ${percent(estimate.value)}</div>`);
    return summary.segments[segment].tooFew ?? (leaders.length > 0 ? leaders : 'None agrees well.');
  };
  const columns: Column<string>[] = [
    nameColumn('Segment', (segment) => segment),
    { head: 'Holds', kind: 'words', cell: (segment) => summary.segments[segment].definition },
    { head: 'Votes', cell: (segment) => count(summary.segments[segment].votes) },
    { head: 'Best metrics', kind: 'words', cell: best },
  ];
  return fold(
    'The segments, and the best metrics in each',
    table(columns, Object.keys(summary.segments).slice(0, LISTED_SEGMENTS)),
  );
}

function body(summary: Summary): Content {
  const standings = standingsOf(summary, 'votes');
  const { all } = summary.segments;
  if (standings.length === 0) {
    return lacking(html`${all.tooFew} A vote is a comparison with a <code>choice</code>, feedback with
      <code>about</code> and <code>choice</code>, or two outputs of one request with different <code>ratings</code>.`);
  }
  const tiers = TIERS.filter((tier) => summary.segments[tier].agreement !== null);
  const split = summary.segmentedBy === 'score' ? 'the texts’ predicted quality' : 'their systems’ win rates';
  const votes: Column<Standing> = {
    head: 'Votes',
    kind: 'minor',
    cell: ({ metric }) => count(entry(all.agreement, metric)?.votes),
  };
  return [
    note([
      'How often each metric ranks higher the text that a person chose, with its 95% interval. A coin gets 50%, and each request weighs the same. ',
      'A metric “agrees” when the whole interval is at 55% or more, and is “reversed” when people prefer less of it.',
      tiers.length > 0 &&
        html`<span class="minor"> Low, mid and high split the votes by ${split}; each has a window of its own.</span>`,
    ]),
    standingsTable(summary, standings, [...tiers.map((tier) => tierColumn(summary, tier)), votes]),
    segmentList(summary),
  ];
}

export function agreementSection(summary: Summary): Section {
  return { id: 'agreement', label: 'Metrics', title: 'Which metrics agree with people', body: body(summary) };
}
