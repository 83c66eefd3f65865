// What an `agreement` or `quality` incident says of the monitors that fell.

import { causeOf, expectedFromMix } from '../../lib/detectors/difficulty.ts';
import type { History } from '../../lib/detectors/history.ts';
import type { Change } from '../../lib/detectors/scan.ts';
import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { estimateOf } from '../../lib/detectors/tally.ts';
import type { Disagreement, Drop, Incident } from '../../schemas/summary/alerts.ts';
import type { Group, Role } from './monitored-metrics.ts';

const MOST_DROPS = 40;
const MOST_DISAGREEMENTS = 10;
/** People act on their own scores, so those lead an incident. */
const RANKS: Record<Role, number> = { score: 0, verdict: 0, scorer: 1, 'built-in': 2, quality: 2 };

export interface DropDetail {
  drop: Drop;
  rank: number;
  evidence: number;
  start: StreamPosition;
}

/** One monitor. */
export interface MonitorRef {
  history: History;
  group: Group;
  column: number;
}

export function isDetailOf({ drop }: DropDetail, { history, group, column }: MonitorRef): boolean {
  return (
    drop.metric === group.names[column] &&
    drop.segment === history.id.segment &&
    drop.signal === history.id.signal
  );
}

export function detailOf(
  { history, group, column }: MonitorRef,
  { before, after, evidence, split }: Change,
): DropDetail {
  const { segment, signal } = history.id;
  const drop: Drop = {
    metric: group.names[column],
    segment,
    signal,
    before: estimateOf(before),
    after: estimateOf(after),
    cause: signal === 'votes' ? causeOf(before, after) : null,
    expectedFromMix: signal === 'votes' ? expectedFromMix(before, after) : null,
  };
  return { drop, rank: RANKS[group.role], evidence, start: history.buckets[split].start };
}

/** The strongest first. A drop in one segment is stronger there than in `all`, so that segment leads. */
export function ranked(details: readonly DropDetail[]): DropDetail[] {
  return details.toSorted((a, b) => a.rank - b.rank || b.evidence - a.evidence).slice(0, MOST_DROPS);
}

export function disagreementsOf({ history, group, column }: MonitorRef, { split }: Change): Disagreement[] {
  const all = history.buckets
    .slice(split)
    .flatMap(({ examples: { [column]: ids }, strengths }) =>
      ids ? [{ ids, strength: strengths[column] }] : [],
    );
  const strongest = all.sort((a, b) => b.strength - a.strength).slice(0, MOST_DISAGREEMENTS);
  return strongest.map(({ ids }) => ({ metric: group.names[column], ids: [...ids] }));
}

/** `named` are the metrics that the incident had so far, some of whose details may have been cut. */
export function headline(
  details: readonly DropDetail[],
  named: readonly string[],
): Pick<Incident, 'metrics' | 'segment' | 'before' | 'after' | 'cause' | 'drops'> {
  const drops = details.map(({ drop }) => drop);
  const [{ segment, before, after, cause }] = drops;
  const metrics = [...new Set([...drops.map(({ metric }) => metric), ...named])];
  return { metrics, segment, before: before.value, after: after.value, cause, drops };
}
