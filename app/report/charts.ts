// Charts that need axes, drawn by Observable Plot. No name goes into one: captions and legends are HTML.
import type { PlotOptions } from '@observablehq/plot';
import { LRUCache } from 'lru-cache';
import { percent } from './format.ts';
import { type Content, Html, html } from './html.ts';

type PlotModule = typeof import('@observablehq/plot');

export type Point = [x: number, y: number];

export interface LineChart {
  /** Each takes the colour of its place in the list. */
  lines: Point[][];
  /** Where incidents opened. */
  events: number[];
  x: 'votes' | 'time' | 'refits';
  /** A level to compare with, such as chance. */
  level: number;
}

interface ScatterChart {
  points: Point[];
  xLabel: string;
  yLabel: string;
  /** Which of the axes hold shares. */
  percents?: 'x';
  /** A level of y to compare with. */
  level?: number;
}

// A live page is asked for far more often than a refit changes its charts.
const drawn = new LRUCache<string, Html>({ max: 64 });

async function draw(
  spec: LineChart | ScatterChart,
  options: (plot: PlotModule) => PlotOptions,
): Promise<Html> {
  const key = JSON.stringify(spec);
  const known = drawn.get(key);
  if (known) return known;
  const [plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<html></html>');
  const frame = { width: 360, height: 220, marginLeft: 46, marginBottom: 36, marginRight: 14, marginTop: 22 };
  const svg = plot.plot({ document, className: 'plot', ...frame, ...options(plot) });
  // The page's own style sheet covers every chart, and a tenth of a pixel is fine enough.
  svg.querySelector('style')?.remove();
  const chart = new Html(svg.outerHTML.replace(/(?<=[="(,ML]-?\d+\.\d)\d{3,}/g, ''));
  drawn.set(key, chart);
  return chart;
}

const AXIS = { ticks: 5, tickSize: 0, labelArrow: 'none' } as const;
const X_AXIS = { ...AXIS, ticks: 4, labelAnchor: 'center', labelOffset: 32 } as const;
const PERCENT_TICKS = { tickFormat: percent };
const colour = (index: number): string => `var(--series-${index})`;

export const SERIES = 6;

export function lineChart(spec: LineChart): Promise<Html> {
  const x = {
    votes: { label: 'votes joined', tickFormat: '~s' },
    refits: { label: 'refit' },
    time: { type: 'utc', label: null },
  } as const;
  return draw(spec, (plot) => ({
    x: { ...X_AXIS, ...x[spec.x] },
    y: { ...AXIS, ...PERCENT_TICKS, label: null, grid: true, nice: true },
    marks: [
      plot.ruleY([spec.level], { strokeOpacity: 0.6 }),
      plot.ruleX(spec.events, { stroke: 'var(--bad)', strokeDasharray: '3 3' }),
      plot.text(spec.events.slice(-1), {
        x: plot.identity,
        text: () => 'incident',
        frameAnchor: 'top',
        dy: -14,
        fill: 'var(--bad)',
      }),
      spec.lines
        .map((line, index) =>
          plot.line(line, { stroke: colour(index), strokeWidth: index === 0 ? 2.4 : 1.5 }),
        )
        .reverse(),
    ],
  }));
}

export function scatterChart(spec: ScatterChart): Promise<Html> {
  const few = spec.points.length < 50;
  return draw(spec, (plot) => ({
    x: { ...X_AXIS, ...(spec.percents ? PERCENT_TICKS : {}), label: spec.xLabel, nice: true },
    y: { ...AXIS, label: spec.yLabel, grid: true, nice: true },
    marks: [
      plot.ruleY(spec.level === undefined ? [] : [spec.level], { strokeOpacity: 0.6 }),
      plot.dot(spec.points, { r: few ? 4 : 2, fill: 'var(--accent)', fillOpacity: few ? 0.9 : 0.5 }),
    ],
  }));
}

/** Names the lines of a chart, in their order. */
export function legend(labels: Content[]): Html {
  return html`<ul class="legend inline">${labels.map((label, index) => html`<li style="--key:${colour(index)}">${label}</li>`)}</ul>`;
}

export function figure(caption: Content, chart: Html): Html {
  return html`<figure><figcaption>${caption}</figcaption>${chart}</figure>`;
}

export function figures(all: Content[]): Html {
  return html`<div class="figures ${all.length > 2 && 'small'}">${all}</div>`;
}
