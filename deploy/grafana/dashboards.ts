import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import {
  BigValueColorMode,
  BigValueTextMode,
  ReduceDataOptionsBuilder,
  VizOrientation,
} from '@grafana/grafana-foundation-sdk/common';
import {
  AnnotationQueryBuilder,
  type Dashboard,
  DashboardBuilder,
  DatasourceVariableBuilder,
  FieldColorBuilder,
  FieldColorModeId,
  QueryVariableBuilder,
  VariableRefresh,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import type { DashboardSpec, Panel } from './panels.ts';

const DATASOURCE = { type: 'prometheus', uid: '$datasource' };

type PanelBuilder = timeseries.PanelBuilder | bargauge.PanelBuilder | stat.PanelBuilder;

function blank(kind: Panel['kind']): PanelBuilder {
  if (kind === 'lines') return new timeseries.PanelBuilder().height(8);
  const latest = new ReduceDataOptionsBuilder().calcs(['lastNotNull']);
  if (kind === 'stat') {
    const figure = new stat.PanelBuilder().height(4).reduceOptions(latest);
    return figure.colorMode(BigValueColorMode.None).textMode(BigValueTextMode.ValueAndName);
  }
  const blue = new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor('blue');
  const bars = new bargauge.PanelBuilder().height(8).reduceOptions(latest);
  return bars.orientation(VizOrientation.Horizontal).min(0).colorScheme(blue);
}

function buildPanel({ kind, title, description, unit, width, queries }: Panel, index: number): PanelBuilder {
  const builder = blank(kind)
    .id(index + 1)
    .title(title)
    .description(description)
    .unit(unit)
    .span(width);
  for (const [i, [legend, expr]] of Object.entries(queries).entries()) {
    const query = new DataqueryBuilder().refId('ABC'[i]).expr(expr).legendFormat(legend);
    builder.withTarget(kind === 'lines' ? query.range() : query.instant());
  }
  return builder.datasource(DATASOURCE);
}

export function buildDashboard({ uid, title, variables, panels }: DashboardSpec): Dashboard {
  const incidents = new AnnotationQueryBuilder().name('Incidents').datasource(DATASOURCE).iconColor('red');
  const builder = new DashboardBuilder(title)
    .uid(uid)
    .tags(['plumbline'])
    .refresh('1m')
    .time({ from: 'now-24h', to: 'now' })
    .annotation(incidents.enable(true).expr('max by (id, metric) (plumbline_incident_open)'))
    .withVariable(new DatasourceVariableBuilder('datasource').type('prometheus'));
  for (const { label, series, initial } of variables) {
    const choices = new QueryVariableBuilder(label)
      .datasource(DATASOURCE)
      .query(`label_values(${series}, ${label})`);
    builder.withVariable(
      choices.current({ text: initial, value: initial }).refresh(VariableRefresh.OnTimeRangeChanged),
    );
  }
  for (const [index, panel] of panels.entries()) builder.withPanel(buildPanel(panel, index));
  return builder.build();
}
