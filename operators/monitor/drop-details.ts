// What an `agreement`, `quality` or `shift` incident says of the figures that changed.

import { causeOf, expectedFromMix } from '../../lib/detectors/difficulty.ts';
import type { History } from '../../lib/detectors/history.ts';
import type { Change } from '../../lib/detectors/scan.ts';
import { type StreamPosition, stamp } from '../../lib/detectors/stream-position.ts';
import { CHANCE, estimateOf } from '../../lib/detectors/tally.ts';
import { failureMetrics } from '../../lib/metrics/families/failures.ts';
import type { AlertKind, Disagreement, Drop, Measure, Severity } from '../../schemas/summary/alerts.ts';
import { isAgreement } from './figures.ts';
import type { IncidentState } from './incident-log.ts';
import type { Group, Role } from './monitored-metrics.ts';
import { RATER } from './strata.ts';

export const MEASURES = { votes: 'agreement', thumbs: 'auc', ratings: 'auc', texts: 'quality' } as const;
const MOST_DROPS = 40;
const MOST_DISAGREEMENTS = 10;
/** People act on their own scores, so those lead an incident. */
export const RANKS: Record<Role, number> = { score: 0, verdict: 0, scorer: 1, 'built-in': 2, quality: 2 };
/** Among those of one rank, the figure that says most about the cause leads. */
const PRIORITY: Record<Measure, number> = {
  favour: 0,
  agreement: 1,
  auc: 1,
  ties: 2,
  rate: 3,
  level: 4,
  spread: 5,
  length: 6,
  quality: 7,
};
/** A failure brings other defects with it: a refusal's "I" is also an unsupported pronoun. */
const FAILURES = new Set(failureMetrics.map(({ name }) => name));
/** A judge that is no better than chance favours the weak systems, but that is not what is wrong with it. */
const priorityOf = ({ measure, after }: Drop): number =>
  measure === 'agreement' && after.value < CHANCE + 0.03 ? -1 : PRIORITY[measure];
const OF_A_SCORE: readonly Measure[] = ['level', 'spread', 'ties'];

export interface DropDetail {
  drop: Drop;
  rank: number;
  evidence: number;
  start: StreamPosition;
  /** Absent where it goes by the metric alone. */
  severity?: Severity;
  /** The slice monitors found it, not a history. */
  followed?: true;
  /** The dimension whose new values came at the same time. */
  coincides?: string;
  /** The system that this one took over from. */
  predecessor?: string;
}

export type DropIncident = IncidentState<DropDetail[]>;

/** One monitor: a metric, and its column in a history. */
export interface MonitorRef {
  history: History;
  group: Group;
  metric: string;
  column: number;
}

export function isDetailOf({ drop, followed }: DropDetail, { history: { id }, metric }: MonitorRef): boolean {
  return !followed && drop.metric === metric && drop.segment === id.segment && drop.signal === id.signal;
}

export function kindOf({ measure }: Drop): AlertKind {
  if (isAgreement(measure)) return 'agreement';
  return measure === 'quality' ? 'quality' : 'shift';
}

/** Whether the change, which is noticed at step `now`, has the same cause as an open incident. */
export function hasSameCause(entry: DropIncident, { drop, start }: DropDetail, now: number): boolean {
  const { incident, began, fired } = entry;
  if (incident.closed || incident.drops.length === 0 || incident.slice[RATER] !== drop.slice[RATER])
    return false;
  if (RATER in drop.slice) return true;
  const overlaps = Object.entries(drop.slice).every(
    ([name, value]) => !Object.hasOwn(incident.slice, name) || incident.slice[name] === value,
  );
  // The longer a change took to notice, the less sure its start is.
  const isConcurrent = start.step - began <= Math.max(fired - began, now - start.step);
  const isOfJudge = ({ measure }: Drop): boolean => isAgreement(measure) || OF_A_SCORE.includes(measure);
  const named = incident.drops.filter(
    (other) => other.metric === drop.metric && isOfJudge(other) === isOfJudge(drop),
  );
  if (named.length > 0) return overlaps || (isConcurrent && isOfJudge(drop));
  return overlaps && isConcurrent && (incident.kind === 'agreement') === isAgreement(drop.measure);
}

/** The incident's headline figures are those of its first detail. `examples` are taken if `added` is that. */
export function setDetails(
  entry: DropIncident,
  details: readonly DropDetail[],
  added?: DropDetail,
  examples?: () => Disagreement[],
): void {
  const latest = ({ drop, start }: DropDetail): number => (drop.again ? start.step : 0);
  const isFailure = ({ drop }: DropDetail): number =>
    Number(drop.measure === 'rate' && FAILURES.has(drop.metric));
  // A drop in one segment is stronger there than in `all`, so that segment leads.
  entry.details = details
    .toSorted(
      (a, b) =>
        a.rank - b.rank ||
        Number(b.drop.again === true) - Number(a.drop.again === true) ||
        priorityOf(a.drop) - priorityOf(b.drop) ||
        isFailure(b) - isFailure(a) ||
        latest(b) - latest(a) ||
        b.evidence - a.evidence,
    )
    .slice(0, MOST_DROPS);
  const drops = entry.details.map(({ drop }) => drop);
  const [leading] = drops;
  const { start } = entry.details.find(({ drop }) => !drop.again) ?? entry.details[0];
  // A metric stays named even once its drop has been cut from the list.
  const metrics = [
    ...new Set(
      [...drops, ...details.map(({ drop }) => drop)]
        .map(({ metric }) => metric)
        .concat(entry.incident.metrics),
    ),
  ];
  entry.began = start.step;
  entry.incident = {
    ...entry.incident,
    kind: kindOf(leading),
    metrics: RATER in leading.slice ? [] : metrics,
    segment: leading.segment,
    before: leading.before.value,
    after: leading.after.value,
    cause: leading.cause,
    drops,
    system: leading.slice.system ?? null,
    slice: leading.slice,
    start: stamp(start),
    ...(examples && entry.details[0] === added && { disagreements: examples() }),
  };
}

export function disagreementsOf({ history, metric, column }: MonitorRef, { split }: Change): Disagreement[] {
  const buckets = history.buckets.slice(split).filter(({ examples }) => examples[column]);
  buckets.sort((a, b) => b.strengths[column] - a.strengths[column]);
  return buckets
    .slice(0, MOST_DISAGREEMENTS)
    .map(({ examples }) => ({ metric, ids: [...(examples[column] ?? [])] }));
}

export function detailOf(
  { history, group, metric }: MonitorRef,
  { before, after, evidence, split }: Change,
): DropDetail {
  const { segment, signal, system } = history.id;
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
  return { drop, rank: RANKS[group.role], evidence, start: history.buckets[split].start };
}
