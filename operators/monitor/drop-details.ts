// What an `agreement` or `quality` incident says of the monitors that fell.

import { causeOf, expectedFromMix } from '../../lib/detectors/difficulty.ts';
import type { History } from '../../lib/detectors/history.ts';
import type { Change } from '../../lib/detectors/scan.ts';
import { type StreamPosition, stamp } from '../../lib/detectors/stream-position.ts';
import { estimateOf } from '../../lib/detectors/tally.ts';
import type { Disagreement, Drop } from '../../schemas/summary/alerts.ts';
import type { IncidentState } from './incident-log.ts';
import type { Group, Role } from './monitored-metrics.ts';

export const MEASURES = { votes: 'agreement', thumbs: 'auc', ratings: 'auc', texts: 'quality' } as const;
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

/** One monitor: a metric, and its column in a history. */
export interface MonitorRef {
  history: History;
  group: Group;
  metric: string;
  column: number;
}

export function isDetailOf({ drop }: DropDetail, { history: { id }, metric }: MonitorRef): boolean {
  return drop.metric === metric && drop.segment === id.segment && drop.signal === id.signal;
}

function disagreementsOf({ history, metric, column }: MonitorRef, { split }: Change): Disagreement[] {
  const buckets = history.buckets.slice(split).filter(({ examples }) => examples[column]);
  buckets.sort((a, b) => b.strengths[column] - a.strengths[column]);
  return buckets
    .slice(0, MOST_DISAGREEMENTS)
    .map(({ examples }) => ({ metric, ids: [...(examples[column] ?? [])] }));
}

/** Adds or renews one monitor's drop. The incident's headline figures are those of its strongest drop. */
export function recordDrop(entry: IncidentState<DropDetail[]>, monitor: MonitorRef, change: Change): void {
  const { history, group, metric } = monitor;
  const { segment, signal, system } = history.id;
  const { before, after, evidence, split } = change;
  const drop: Drop = {
    metric,
    segment,
    signal,
    measure: MEASURES[signal],
    slice: system === null ? {} : { system },
    before: estimateOf(before),
    after: estimateOf(after),
    cause: signal === 'votes' ? causeOf(before, after) : null,
    expectedFromMix: signal === 'votes' ? expectedFromMix(before, after) : null,
  };
  const detail = { drop, rank: RANKS[group.role], evidence, start: history.buckets[split].start };
  // A drop in one segment is stronger there than in `all`, so that segment leads.
  entry.details = [...entry.details.filter((other) => !isDetailOf(other, monitor)), detail]
    .sort((a, b) => a.rank - b.rank || b.evidence - a.evidence)
    .slice(0, MOST_DROPS);
  const [leading] = entry.details;
  const drops = entry.details.map((other) => other.drop);
  entry.began = leading.start.step;
  entry.incident = {
    ...entry.incident,
    // A metric stays named even once its drop has been cut from the list.
    metrics: [...new Set([...drops.map((other) => other.metric), ...entry.incident.metrics, metric])],
    segment: leading.drop.segment,
    before: leading.drop.before.value,
    after: leading.drop.after.value,
    cause: leading.drop.cause,
    drops,
    system,
    slice: leading.drop.slice,
    start: stamp(leading.start),
    ...(leading === detail && { disagreements: disagreementsOf(monitor, change) }),
  };
}
