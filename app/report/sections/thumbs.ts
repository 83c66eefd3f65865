import { shareInterval } from '../../../lib/statistics/interval.ts';
import type { ThumbRate } from '../../../schemas/summary/findings.ts';
import type { ThumbFit } from '../../../schemas/summary/fit.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { details, emptyState, note } from '../blocks.ts';
import { count, decimal, percent, plural } from '../format.ts';
import { gradedMetrics } from '../grades.ts';
import { type Content, html } from '../html.ts';
import { NO_SHARES, shareColumns, shareRows } from '../shap.ts';
import { type Column, collapsibleTable, estimateColumns, nameColumn, splitAt } from '../tables.ts';
import { gradesTable } from './agreement.ts';

type Row = ThumbRate & { system: string };

function rates({ thumbs }: Summary): Content {
  const rows = Object.entries(thumbs.systems)
    .map(([system, rate]): Row => ({ system, ...rate }))
    .sort((x, y) => (y.rate?.value ?? -1) - (x.rate?.value ?? -1));
  const columns: Column<Row>[] = [
    nameColumn('System', (row) => row.system),
    ...estimateColumns(rows, {
      head: 'Up',
      estimateOf: (row) => row.rate,
      format: percent,
      mark: thumbs.up / thumbs.count,
    }),
    { head: 'Thumbs', cell: (row) => count(row.count) },
  ];
  return [html`<h3>Thumbs up, by system</h3>`, collapsibleTable(columns, splitAt(rows, 10), 'systems')];
}

function importances({ signal, pairs, auc, shap }: ThumbFit): Content {
  const { low } = shareInterval({
    value: auc,
    variance: (auc * (1 - auc)) / pairs,
    requests: pairs,
    trials: pairs,
  });
  const rows = shareRows(shap);
  return details(`What predicts ${signal === 'both' ? 'thumbs and ratings' : signal}`, [
    note(
      `A model was fitted to ${plural(pairs, 'pair')} of a liked and a disliked text. Its AUC on unseen ones is ${decimal(auc)}.`,
    ),
    low > 0.5
      ? collapsibleTable(shareColumns('Metric', rows[0]?.share ?? 1), splitAt(rows, 10), 'metrics')
      : note(NO_SHARES),
  ]);
}

function agreement(summary: Summary): Content {
  const { thumbs } = summary;
  const graded = gradedMetrics(summary, 'thumbs');
  const tally = `${plural(thumbs.count, 'thumb')}, ${percent(thumbs.up / thumbs.count)} of them up.`;
  if (graded.length === 0) return emptyState(`${tally} Judging the metrics needs more, both up and down.`);
  return [
    note(
      `${tally} AUC is the chance that a metric ranks a text with a thumb up above one with a thumb down, each among texts of about its length. A coin and length alone get 0.50.`,
    ),
    gradesTable(summary, graded),
  ];
}

export function thumbsSection(summary: Summary): Content {
  const needs = html`This needs your users’ thumbs, as feedback such as <code>{"about": "o1", "thumb": "down"}</code>.`;
  const parts = summary.thumbs.count > 0 ? [agreement(summary), rates(summary)] : emptyState(needs);
  return [parts, summary.thumbFit && importances(summary.thumbFit)];
}
