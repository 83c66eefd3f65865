import { groupBy } from '../../lib/statistics/aggregates.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { count, interval, type Phrase, percent, plural } from './format.ts';
import { leastAgreeingFirst } from './sections/raters.ts';

const DIMENSIONS = 5;

/** A line of the terminal's summary on the slices and one on the raters, where there are several to compare. */
export function breakdownLines(summary: Summary): { label: string; text: Phrase }[] {
  const lines: { label: string; text: Phrase }[] = [];
  const dimensions = [...groupBy(summary.slices, ({ dimension }) => dimension)]
    .filter(([, values]) => values.length > 1)
    .slice(0, DIMENSIONS)
    .map(([name, values], i): Phrase => [i > 0 ? ', ' : '', `${count(values.length)} by `, { name }]);
  if (dimensions.length > 0) lines.push({ label: 'Slices', text: [dimensions, ', compared in the report.'] });

  const raters = leastAgreeingFirst(summary);
  const { rater: name, others, scorer } = raters[0] ?? {};
  const least = others && others.high <= (scorer?.high ?? 1) ? others : scorer;
  if (raters.length > 1 && least) {
    const figures = `${percent(least.value)} (${interval(least, percent)})`;
    const text = ` agrees least, at ${figures} with ${least === others ? 'the others' : 'the scorer'}.`;
    lines.push({ label: 'Raters', text: [`Of ${plural(raters.length, 'rater')}, `, { name }, text] });
  }
  return lines;
}
