import type { HistoryPoint, Summary } from '../../../schemas/summary/index.ts';
import { lacking, name, note, type Section } from '../blocks.ts';
import { figure, figures, type LineChart, legend, lineChart, type Point, SERIES } from '../charts.ts';
import type { Content } from '../html.ts';
import { bestKnownStandings, entry, isUsers, openIncidents } from '../standings.ts';

const PANELS = [
  { key: 'agreement', caption: 'Agreement with votes', level: 0.5 },
  { key: 'importance', caption: 'Share of SHAP importance', level: 0 },
  { key: 'thumbAuc', caption: 'AUC against thumbs', level: 0.5 },
] as const;

/** The same few metrics in each panel, so that a colour keeps its meaning. */
function followed(summary: Summary): string[] {
  const { history, alerts } = summary;
  const ranked = bestKnownStandings(summary).map(({ metric }) => metric);
  const wanted = [
    ...[...openIncidents(summary), ...alerts].flatMap(({ metrics }) => metrics.slice(0, 2)).slice(0, 3),
    ...ranked.filter((metric) => isUsers(summary, metric)).slice(0, 2),
    ...Object.keys(summary.segments.all.importance ?? {}).slice(0, SERIES),
    ...ranked,
  ];
  const hasHistory = (metric: string): boolean =>
    history.some((point) => PANELS.some(({ key }) => Object.hasOwn(point[key], metric)));
  return [...new Set(wanted)].filter(hasHistory).slice(0, SERIES);
}

/** Votes, where they advance with most refits; else time; else only the order of the refits is known. */
function axisOf({ history, alerts }: Summary): Pick<LineChart, 'x' | 'events'> & { places: number[] } {
  const advances = (key: keyof HistoryPoint): boolean =>
    new Set(history.map((point) => point[key])).size > history.length / 2;
  const within = (places: number[], events: number[]): { places: number[]; events: number[] } => ({
    places,
    events: events.filter((event) => event >= places[0]).slice(-20),
  });
  if (advances('atVote'))
    return {
      x: 'votes',
      ...within(
        history.map(({ atVote }) => atVote),
        alerts.map(({ atVote }) => atVote),
      ),
    };
  if (advances('time'))
    return {
      x: 'time',
      ...within(
        history.map(({ time }) => time),
        alerts.map(({ time }) => Date.parse(time)),
      ),
    };
  return { x: 'refits', places: history.map((_, index) => index + 1), events: [] };
}

async function body(summary: Summary): Promise<Content> {
  const metrics = followed(summary);
  const { places, ...axis } = axisOf(summary);
  const panels: Content[] = [];
  for (const { key, caption, level } of PANELS) {
    const lines = metrics.map((metric) =>
      summary.history.flatMap((point, index): Point[] => {
        const value = entry(point[key], metric);
        return value === undefined ? [] : [[places[index], value]];
      }),
    );
    if (lines.some((line) => line.length > 1))
      panels.push(figure(caption, await lineChart({ lines, level, ...axis })));
  }
  if (panels.length === 0) {
    return lacking(
      'A trend needs two refits with enough votes or thumbs. By default there is a refit after each 1,000 of them.',
    );
  }
  return [
    note(
      'Each point is one refit, over its whole window of feedback. A sudden fall therefore shows here as a slope, and the monitors see it sooner.',
    ),
    legend(metrics.map(name)),
    figures(panels),
  ];
}

export async function historySection(summary: Summary): Promise<Section> {
  return { id: 'history', label: 'Over time', title: 'Over time', body: await body(summary) };
}
