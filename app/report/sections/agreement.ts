import { describeMetric } from '../../../lib/metrics/index.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { TIERS } from '../../../schemas/tiers.ts';
import { details, emptyState, name, note, tag, withCode } from '../blocks.ts';
import { count, decimal, percent } from '../format.ts';
import {
  GRADE_WORDS,
  type GradedMetric,
  gradedMetrics,
  gradeOf,
  isRecommendable,
  isUserScore,
  leadersFirst,
  MODEL_OUTPUTS,
  ownValue,
} from '../grades.ts';
import { type Content, html } from '../html.ts';
import { type Column, collapsibleTable, countColumn, estimateColumns, nameColumn, table } from '../tables.ts';

const LISTED_SEGMENTS = 100;

function describe(summary: Summary, metric: string): string | undefined {
  if (MODEL_OUTPUTS.includes(metric)) return 'Plumbline’s model, on requests that it had not seen.';
  if (!isUserScore(summary, metric)) return describeMetric(metric);
  const { kind, lowerIsBetter } = summary.judges[metric];
  return kind === 'verdict'
    ? 'Your pairwise judge.'
    : `Your score${lowerIsBetter ? '; lower is better' : ''}.`;
}

/** Metrics against one human signal, the leaders first. Thumbs and ratings use it too. */
export function gradesTable(summary: Summary, graded: GradedMetric[], more: Column<GradedMetric>[]): Content {
  const byVotes = graded[0].signal === 'votes';
  const columns: Column<GradedMetric>[] = [
    {
      head: 'Metric',
      kind: 'name',
      cell: ({ metric }) => [
        name(metric),
        byVotes && html`<small class="about">${withCode(describe(summary, metric))}</small>`,
      ],
    },
    { head: 'Verdict', kind: 'words', cell: ({ grade }) => tag(GRADE_WORDS[grade], grade) },
    ...estimateColumns(graded, {
      head: byVotes ? 'Agreement' : 'AUC',
      estimateOf: (row) => row.estimate,
      format: byVotes ? percent : decimal,
      mark: 0.5,
      toneOf: (row) => row.grade,
    }),
    ...more,
  ];
  return collapsibleTable(columns, leadersFirst(summary, graded), 'metrics');
}

function tierColumn(summary: Summary, tier: string): Column<GradedMetric> {
  const cell = ({ metric, grade }: GradedMetric): Content => {
    const estimate = ownValue(summary.segments[tier].agreement, metric);
    return html`<span class="${estimate && grade !== 'fell' && gradeOf(estimate) === 'agrees' ? 'strong' : 'faint'}">${percent(estimate?.value)}</span>`;
  };
  return { head: tier, kind: 'minor', cell };
}

function segmentList(summary: Summary): Content {
  const best = (segment: string): Content => {
    const leaders = gradedMetrics(summary, 'votes', segment)
      .filter((row) => row.grade === 'agrees' && isRecommendable(row))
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
  return details(
    'The segments, and the best metrics in each',
    table(columns, Object.keys(summary.segments).slice(0, LISTED_SEGMENTS)),
  );
}

export function agreementSection(summary: Summary): Content {
  const graded = gradedMetrics(summary, 'votes');
  const { all } = summary.segments;
  if (graded.length === 0) {
    return emptyState(html`${all.tooFew} A vote is a comparison with a <code>choice</code>, feedback with
      <code>about</code> and <code>choice</code>, or two outputs of one request with different <code>ratings</code>.`);
  }
  const tiers = TIERS.filter((tier) => summary.segments[tier].agreement !== null);
  const split = summary.segmentedBy === 'score' ? 'the texts’ predicted quality' : 'their systems’ win rates';
  const votes = countColumn<GradedMetric>('Votes', ({ metric }) => ownValue(all.agreement, metric)?.votes);
  return [
    note([
      'How often each metric ranks higher the text that a person chose, with its 95% interval. A coin gets 50%, and each request weighs the same. ',
      'A metric “agrees” when the whole interval is at 55% or more, and is “reversed” when people prefer less of it.',
      tiers.length > 0 &&
        html`<span class="minor"> Low, mid and high split the votes by ${split}; each has a window of its own.</span>`,
    ]),
    gradesTable(summary, graded, [...tiers.map((tier) => tierColumn(summary, tier)), votes]),
    segmentList(summary),
  ];
}
