// When each metric last changed. Feedback from before then says nothing of the metric as it is now.
import type { Vote } from '../../schemas/evidence.ts';
import type { Incident, Slice } from '../../schemas/summary/alerts.ts';
import type { LastChange } from '../../schemas/summary/findings.ts';

const isWhole = (slice: Slice): boolean => Object.keys(slice).length === 0;

/** The incident's drops in agreement that hold for all traffic, or for all of `segment`. */
export function changedBy({ kind, severity, slice, drops }: Incident, segment = 'all'): Incident['drops'] {
  if (kind !== 'agreement' || severity === 'info' || !isWhole(slice)) return [];
  return drops.filter((drop) => isWhole(drop.slice) && (drop.segment === 'all' || drop.segment === segment));
}

/** By metric: the start of its latest incident, or that incident's recovery. `incidents` are oldest first. */
export function lastChanges(incidents: readonly Incident[]): Record<string, LastChange> {
  const entries = incidents.flatMap((incident) => {
    const { time, atVote } = (incident.status === 'recovered' && incident.closed) || incident.start;
    return changedBy(incident).map(({ metric }) => [metric, { incident: incident.id, time, atVote }]);
  });
  return Object.fromEntries(entries);
}

/** The least `arrival` and `time` of the feedback that follows a change. */
export interface Cutoff {
  arrival: number;
  time: number;
}

/** `joined` counts every vote so far, of which `window` has the latest. */
export function cutoffsOf(
  changes: Record<string, LastChange>,
  window: readonly Vote[],
  joined: number,
): Map<string, Cutoff> {
  // Arrivals number thumbs and ratings too, so the vote at which a change began is found by counting back.
  const arrivals = window.map(({ arrival }) => arrival).sort((x, y) => y - x);
  return new Map(
    Object.entries(changes).map(([metric, { atVote, time }]) => {
      const lastBefore = arrivals[Math.max(0, joined - atVote)];
      const arrival = lastBefore === undefined ? (arrivals.at(-1) ?? 0) : lastBefore + 1;
      return [metric, { arrival: atVote === 0 ? 0 : Math.max(atVote, arrival), time: Date.parse(time) }];
    }),
  );
}
