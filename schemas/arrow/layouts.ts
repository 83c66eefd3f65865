import * as rows from '../rows.ts';
import { metricColumns, nullable, struct } from './columns.ts';
import { Layout } from './layout.ts';

export const rawLayout = new Layout<rows.RawRow>(rows.rawColumns);
export const rejectedLayout = new Layout<rows.RejectedRow>(rows.rejectedColumns);
export const feedbackLayout = new Layout<rows.FeedbackRow>(rows.feedbackColumns);
export const cleanedLayout = new Layout<rows.CleanedRow>(rows.cleanedColumns);
export const entryLayout = new Layout<rows.EntryRow>(rows.entryColumns);

/** The layout of `featurized`, `paired` and `scored`, whose columns depend on the metrics in use. */
export function measuredLayout(metrics: readonly rows.MetricId[]): Layout<rows.MeasuredRow> {
  const side = struct({ ...rows.sideColumns, values: metricColumns(metrics) });
  return new Layout<rows.MeasuredRow>({ ...rows.measuredColumns, a: side, b: nullable(side) });
}
