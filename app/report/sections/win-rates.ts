// The ExplainSumm thesis's first experiment.

import { CHARTED_METRICS } from '../../../lib/metrics/index.ts';
import type { Correlation, WinRateStudy } from '../../../schemas/summary/findings.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { emptyState, name, note } from '../blocks.ts';
import { figure, figures, type Point, scatterChart } from '../charts.ts';
import { count, decimal, plural } from '../format.ts';
import { leadersFirst, ownValue } from '../grades.ts';
import { type Content, html } from '../html.ts';
import { type Column, collapsibleTable, nameColumn } from '../tables.ts';

interface Row {
  metric: string;
  all: Correlation;
  weak: Correlation | undefined;
}

function correlationColumns(head: string, of: (row: Row) => Correlation | undefined): Column<Row>[] {
  const signedBar = (value: number): Content =>
    html`<span class="fill ${value < 0 && 'negative'}" style="margin-left:${(50 + 50 * Math.min(value, 0)).toFixed(1)}%;width:${(50 * Math.abs(value)).toFixed(1)}%"></span>`;
  return [
    {
      head: html`<span class="axis" style="--mark:50%">0</span>`,
      kind: 'bar',
      cell: (row) => signedBar(of(row)?.pearson ?? 0),
    },
    {
      head,
      cell: (row) => html`${decimal(of(row)?.pearson)} <small>ρ ${decimal(of(row)?.spearman)}</small>`,
    },
  ];
}

async function scatter(summary: Summary, study: WinRateStudy, metric: string): Promise<Content> {
  const points = study.all.systems.flatMap((system): Point[] => {
    const winRate = ownValue(summary.systems, system)?.winRate;
    const mean = ownValue(ownValue(summary.traffic, system)?.means, metric)?.mean;
    return typeof winRate === 'number' && mean !== undefined ? [[winRate, mean]] : [];
  });
  return figure(
    name(metric),
    await scatterChart({ points, xLabel: 'win rate of the system', yLabel: 'mean value', percents: 'x' }),
  );
}

export async function winRatesSection(summary: Summary): Promise<Content> {
  const study = summary.winRateStudy;
  const rows = Object.entries(study?.all.metrics ?? {})
    .map(([metric, all]): Row => ({ metric, all, weak: ownValue(study?.weak.metrics, metric) }))
    .sort((x, y) => y.all.pearson - x.all.pearson);
  if (!study || rows.length === 0) {
    return emptyState(html`This needs votes that link at least three systems to the reference. Name the reference’s
      <code>system</code> <code>ref</code>, or give another with <code>--anchor</code>.`);
  }
  const [all, weak] = [study.all.systems.length, study.weak.systems.length];
  const hasWeak = rows.some((row) => row.weak);
  const columns = [
    nameColumn<Row>('Metric', (row) => row.metric),
    ...correlationColumns(`All ${count(all)}`, (row) => row.all),
    ...(hasWeak ? correlationColumns(`Weak ${count(weak)}`, (row) => row.weak) : []),
  ];
  const wanted = new Set([rows[0].metric, ...CHARTED_METRICS]);
  const charted = [...wanted].filter((metric) => ownValue(study.all.metrics, metric)).slice(0, 3);
  return [
    note([
      html`The correlation between a system’s mean on a metric and its win rate against ${name(study.against)}
        (Pearson’s, with Spearman’s ρ beside it). Weak systems win under 40% of the time. A metric that follows only
        the weak ones stops being of use as systems improve.`,
      all < 10 && ` With ${plural(all, 'system')}, read these as hints.`,
    ]),
    figures(await Promise.all(charted.map((metric) => scatter(summary, study, metric)))),
    collapsibleTable(columns, leadersFirst(summary, rows), 'metrics'),
    !hasWeak &&
      emptyState(
        `The same for weak systems needs three that win under 40% of the time; these votes have ${count(weak)}.`,
      ),
  ];
}
