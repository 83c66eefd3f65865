import type { HistoryPoint, Summary } from '../../../schemas/summary/index.ts';
import { emptyState, name, note } from '../blocks.ts';
import { figure, figures, type LineChart, legend, lineChart, type Point, SERIES } from '../charts.ts';
import { gradedByBestSignal, isUserScore, openIncidents, ownValue } from '../grades.ts';
import type { Content } from '../html.ts';
import { beatsCoin } from '../shap.ts';

const MARKED_INCIDENTS = 20;
const PANELS = [
  { key: 'agreement', caption: 'Plain agreement with votes', level: 0.5 },
  { key: 'importance', caption: 'Share of SHAP importance', level: 0 },
  { key: 'thumbAuc', caption: 'Plain AUC against thumbs', level: 0.5 },
] as const;

/** The same few metrics in each panel, so that a colour keeps its meaning. */
function chartedMetrics(summary: Summary): string[] {
  const { history, alerts } = summary;
  const ranked = gradedByBestSignal(summary).map(({ metric }) => metric);
  const wanted = [
    ...[...openIncidents(summary), ...alerts].flatMap(({ metrics }) => metrics.slice(0, 2)).slice(0, 3),
    ...ranked.filter((metric) => isUserScore(summary, metric)).slice(0, 2),
    ...Object.keys(summary.segments.all.importance ?? {}).slice(0, SERIES),
    ...ranked,
  ];
  const hasHistory = (metric: string): boolean =>
    history.some((point) => PANELS.some(({ key }) => Object.hasOwn(point[key], metric)));
  return [...new Set(wanted)].filter(hasHistory).slice(0, SERIES);
}

/** The x axis is the vote count if that grows at most refits, else the time, else the refit's number. */
function axisOf({ history, alerts }: Summary): Pick<LineChart, 'x' | 'events'> & { places: number[] } {
  const advances = (key: keyof HistoryPoint): boolean =>
    new Set(history.map((point) => point[key])).size > history.length / 2;
  const votes = ({ atVote }: { atVote: number }): number => atVote;
  if (advances('atVote')) return { x: 'votes', places: history.map(votes), events: alerts.map(votes) };
  const opened = alerts.map((at) => Date.parse(at.time));
  if (advances('time')) return { x: 'time', places: history.map((at) => at.time), events: opened };
  return { x: 'refits', places: history.map((_, index) => index + 1), events: [] };
}

export async function historySection(summary: Summary): Promise<Content> {
  const metrics = chartedMetrics(summary);
  const { places, x, events } = axisOf(summary);
  const axis = { x, events: events.filter((event) => event >= places[0]).slice(-MARKED_INCIDENTS) };
  const panels: Content[] = [];
  for (const { key, caption, level } of PANELS) {
    if (key === 'importance' && !beatsCoin(summary.segments.all)) continue;
    const lines = metrics.map((metric) =>
      summary.history.flatMap((point, index): Point[] => {
        const value = ownValue(point[key], metric);
        return value === undefined ? [] : [[places[index], value]];
      }),
    );
    if (lines.some((line) => line.length > 1))
      panels.push(figure(caption, await lineChart({ lines, level, ...axis })));
  }
  if (panels.length === 0) {
    return emptyState(
      'A trend needs two refits with enough votes or thumbs. By default there is a refit after each 1,000 of them.',
    );
  }
  return [
    note(
      'Each point is one refit, over its whole window of feedback, with ties counting half and no allowance for length. A sudden fall shows here as a slope, so these figures differ from the grades and the incidents.',
    ),
    legend(metrics.map(name)),
    figures(panels),
  ];
}
