// The ExplainSumm thesis's second experiment.
import type { AspectFindings, RatingCorrelation } from '../../../schemas/summary/findings.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { details, emptyState, name, note } from '../blocks.ts';
import { decimal, fineDecimal, percent, plural } from '../format.ts';
import { gradedMetrics, leadersFirst } from '../grades.ts';
import { type Content, html } from '../html.ts';
import { type Column, collapsibleTable, estimateColumns, nameColumn } from '../tables.ts';
import { gradesTable } from './agreement.ts';

type Row = RatingCorrelation & { metric: string };

function aspectPart(summary: Summary, aspect: string, findings: AspectFindings, isFirst: boolean): Content {
  const rows = Object.entries(findings.metrics)
    .map(([metric, correlation]): Row => ({ metric, ...correlation }))
    .sort(
      (x, y) =>
        (y.summaryLevel?.value ?? -2) - (x.summaryLevel?.value ?? -2) ||
        (y.systemLevel ?? -2) - (x.systemLevel ?? -2),
    );
  const columns: Column<Row>[] = [
    nameColumn('Metric', (row) => row.metric),
    ...estimateColumns(rows, {
      head: 'Summary level',
      estimateOf: (row) => row.summaryLevel,
      format: fineDecimal,
      mark: 0,
    }),
    { head: 'System level', cell: (row) => decimal(row.systemLevel) },
    { head: 'Pairwise', cell: (row) => percent(row.agreement?.value) },
  ];
  const best = rows[0]?.summaryLevel && [
    ', led by ',
    name(rows[0].metric),
    ` at ${decimal(rows[0].summaryLevel.value)}`,
  ];
  const title = html`${name(aspect)} <small>${plural(findings.texts, 'text')} of ${plural(findings.requests, 'request')}${best}</small>`;
  const content =
    rows.length > 0
      ? collapsibleTable(columns, leadersFirst(summary, rows), 'metrics')
      : emptyState('This needs more requests with two or more rated outputs.');
  return isFirst ? [html`<h3>${title}</h3>`, content] : details(title, content);
}

export function ratingsSection(summary: Summary): Content {
  const aspects = Object.entries(summary.ratings.aspects);
  const graded = gradedMetrics(summary, 'ratings');
  if (aspects.length === 0 && graded.length === 0) {
    return emptyState(html`This needs people’s Likert ratings on outputs, such as <code>"ratings": {"relevance": 4}</code>,
      best on several outputs of each <code>request</code>.`);
  }
  return [
    note(
      'Spearman’s correlation with people’s ratings: among the summaries of one request, averaged over requests, ' +
        'and among the systems’ means. “Pairwise” is the agreement on two summaries that were rated differently.',
    ),
    aspects.map(([aspect, findings], index) => aspectPart(summary, aspect, findings, index === 0)),
    graded.length > 0 &&
      details(
        'AUC against ratings, across requests, among texts of like length',
        gradesTable(summary, graded),
      ),
  ];
}
