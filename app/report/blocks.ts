// The pieces that every section is made of. Bars and intervals are plain CSS, so they reflow on a phone.
import type { Estimate } from '../../schemas/summary/findings.ts';
import { count, type Format, interval, shortened } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import type { Phrase } from './verdict.ts';

export interface Section {
  id: string;
  title: string;
  /** For the list of contents. */
  label: string;
  body: Content;
}

export interface Column<Row> {
  head: Content;
  cell(row: Row): Content;
  /** Default: a figure, set to the right. A `minor` figure gives way on a phone. */
  kind?: 'name' | 'words' | 'bar' | 'minor';
}

// Keeps the page small whatever the limits on systems, scores and segments are set to.
const FOLDED_ROWS = 200;

export function name(text: string): Html {
  return html`<code>${shortened(text)}</code>`;
}

export function phrase(words: Phrase): Content {
  if (typeof words === 'string') return words;
  return 'name' in words ? name(words.name) : words.map(phrase);
}

/** Our own descriptions and remedies, which mark code with backticks. */
export function withCode(text: string | undefined): Content {
  return text?.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

export function note(text: Content): Html {
  return html`<p class="note">${text}</p>`;
}

/** Stands where a part has no data, and says what input would fill it. */
export function lacking(text: Content): Html {
  return html`<p class="lacking">${text}</p>`;
}

export function fold(title: Content, body: Content): Html {
  return html`<details><summary>${title}</summary>${body}</details>`;
}

export function tag(text: string, tone: string): Html {
  return html`<span class="tag ${tone}">${text}</span>`;
}

export function nameColumn<Row>(head: string, nameOf: (row: Row) => string): Column<Row> {
  return { head, kind: 'name', cell: (row) => name(nameOf(row)) };
}

export function table<Row>(columns: Column<Row>[], rows: readonly Row[]): Html {
  const classes = columns.map(({ kind }) => kind && html` class="${kind}"`);
  const heads = columns.map(({ head }, index) => html`<th${classes[index]}>${head}</th>`);
  const cells = (row: Row): Content =>
    columns.map(({ cell }, index) => html`<td${classes[index]}>${cell(row)}</td>`);
  return html`<div class="table"><table><thead><tr>${heads}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody></table></div>`;
}

/** Shows the leading rows, and folds the rest away. */
export function foldedTable<Row>(
  columns: Column<Row>[],
  [leading, rest]: [Row[], Row[]],
  nouns: string,
): Content {
  if (rest.length <= 2) return table(columns, [...leading, ...rest]);
  const unshown = rest.length - FOLDED_ROWS;
  return [
    leading.length > 0 && table(columns, leading),
    fold(`${count(rest.length)} ${leading.length > 0 ? 'more ' : ''}${nouns}`, [
      table(columns, rest.slice(0, FOLDED_ROWS)),
      unshown > 0 && note(`The summary’s JSON has the other ${count(unshown)}.`),
    ]),
  ];
}

export function splitAt<Row>(rows: Row[], shown: number): [Row[], Row[]] {
  return [rows.slice(0, shown), rows.slice(shown)];
}

/** A bar from 0, as a share of `full`. */
export function bar(value: number, full: number): Html {
  return html`<span class="fill" style="width:${(full > 0 ? (100 * value) / full : 0).toFixed(1)}%"></span>`;
}

export function withInterval(estimate: Estimate | null | undefined, format: Format): Content {
  return estimate
    ? html`${format(estimate.value)} <small>${interval(estimate, format)}</small>`
    : format(null);
}

interface EstimateView<Row> {
  head: string;
  estimateOf(row: Row): Estimate | null | undefined;
  format: Format;
  /** Where to draw the line of no effect. */
  mark: number;
  toneOf?(row: Row): string;
}

/** Two columns: the figure, and a dot on its interval, on a scale that all the rows share. */
export function estimateColumns<Row>(rows: readonly Row[], view: EstimateView<Row>): Column<Row>[] {
  const { head, estimateOf, format, mark, toneOf } = view;
  const estimates = rows.flatMap((row) => estimateOf(row) ?? []);
  const from = Math.floor(10 * Math.min(mark - 0.1, ...estimates.map(({ low }) => low))) / 10;
  const to = Math.ceil(10 * Math.max(mark + 0.1, ...estimates.map(({ high }) => high))) / 10;
  const at = (value: number): string => `${((100 * (value - from)) / (to - from)).toFixed(1)}%`;
  const range = (row: Row): Content => {
    const estimate = estimateOf(row);
    if (!estimate) return null;
    const places = `--low:${at(estimate.low)};--at:${at(estimate.value)};--high:${at(estimate.high)};--mark:${at(mark)}`;
    return html`<span class="range ${toneOf?.(row)}" style="${places}"></span>`;
  };
  return [
    {
      head: html`<span class="axis" style="--mark:${at(mark)}">${format(mark)}</span>`,
      kind: 'bar',
      cell: range,
    },
    { head, cell: (row) => withInterval(estimateOf(row), format) },
  ];
}
