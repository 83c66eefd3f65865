import type { RaterFindings } from '../../../schemas/summary/findings.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import { emptyState, note, withInterval } from '../blocks.ts';
import { percent } from '../format.ts';
import { type Content, html } from '../html.ts';
import { type Column, collapsibleTable, countColumn, nameColumn, splitAt } from '../tables.ts';

const COLUMNS: Column<RaterFindings>[] = [
  nameColumn('Rater', (row) => row.rater),
  countColumn('Votes', (row) => row.votes),
  { head: 'Agrees with others', cell: (row) => withInterval(row.others, percent) },
  { head: 'Agrees with the scorer', cell: (row) => withInterval(row.scorer, percent) },
  { head: 'Picks the first', cell: (row) => withInterval(row.first, percent) },
];

/** The most that the rater's agreement could be. */
function bestCase({ others, scorer }: RaterFindings): number {
  return Math.min(others?.high ?? 1, scorer?.high ?? 1);
}

/** Those with enough votes for any figure. */
export function leastAgreeingFirst({ raters }: Summary): RaterFindings[] {
  return raters.filter(({ first }) => first !== null).sort((x, y) => bestCase(x) - bestCase(y));
}

export function ratersSection(summary: Summary): Content {
  const measured = leastAgreeingFirst(summary);
  if (measured.length === 0)
    return emptyState(html`This needs more votes that name the same <code>rater</code>.`);
  return [
    note(
      'The least agreement comes first. The scorer stands in on pairs that nobody else voted on. Someone who clicks without reading agrees about 50% of the time, and may always pick one side.',
    ),
    collapsibleTable(COLUMNS, splitAt(measured, 6), 'raters'),
  ];
}
