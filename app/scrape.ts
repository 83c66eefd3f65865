import { type Metric, Registry } from 'prom-client';
import { FROM_SUMMARY } from '../schemas/prometheus/catalogue.ts';
import { OPERATORS, type Reading } from '../schemas/prometheus/health.ts';
import type { Series } from '../schemas/prometheus/series.ts';
import type { Summary } from '../schemas/summary/index.ts';

export const SCRAPE_CONTENT_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

export interface Scraped {
  /** Absent in a process that does not run the retrainer. */
  summary?: Summary;
  meters: ReadonlyMap<string, Reading>;
}

/** The samples are already unique and summed, so they skip the bookkeeping of prom-client's own gauges. */
function collect<Source>({ name, help, type, samples }: Series<Source>, source: Source): Metric[] {
  const values = samples(source).flatMap(([labels, value, suffix = '']) =>
    value === null || value === undefined || Number.isNaN(value)
      ? []
      : { labels, value: Number(value), metricName: name + suffix },
  );
  return values.length === 0
    ? []
    : [{ name, get: () => ({ name, help, type, values }) } as unknown as Metric];
}

/** The text of /metrics. */
export function scrape({ summary, meters }: Scraped): Promise<string> {
  const registry = new Registry();
  const readings = Object.fromEntries(meters);
  const metrics = [
    ...(summary ? FROM_SUMMARY.flatMap((series) => collect(series, summary)) : []),
    ...OPERATORS.flatMap((series) => collect(series, readings)),
  ];
  for (const metric of metrics) registry.registerMetric(metric);
  return registry.metrics();
}
