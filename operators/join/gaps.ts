import type { Gap } from '../../schemas/summary/index.ts';

const MOST_GAPS = 100;

/** Several processes may report one loss, each as far as it knew it. Those reports become one gap. */
export function withGap(gaps: readonly Gap[], gap: Gap): Gap[] {
  const isSame = ({ stream, deleted, operator, from, to }: Gap): boolean =>
    stream === gap.stream && operator === gap.operator && (deleted ?? (from <= gap.to && gap.from <= to));
  const reports = [...gaps.filter(isSame), gap];
  // Of a deleted topic, whoever saw the most of it being read is right.
  const from = (gap.deleted ? Math.max : Math.min)(...reports.map((one) => one.from));
  const to = Math.max(...reports.map((one) => one.to));
  return [...gaps.filter((one) => !isSame(one)), { ...gap, from, to }].slice(-MOST_GAPS);
}
