import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import { isSegmentInUse } from '../../lib/evaluation/segments.ts';
import type { Vote } from '../../schemas/evidence.ts';
import type { Group } from './monitored-metrics.ts';
import { covers, type ObserverParts } from './observer.ts';
import {
  type ClosedSession,
  FEEDBACK_MEMORY,
  type Item,
  latestTime,
  markObserved,
  SessionWindow,
} from './session-window.ts';

/** Its values are leads: how far each metric put the chosen text ahead. */
interface VoteItem extends Item {
  segments: readonly string[];
  /** The lead by `quality`, which is how the scorer behind the `quality` alert proves itself. */
  qualityLead: number;
}

/** Votes. An observation is a metric's mean agreement with the decisive votes of one request. */
export class VoteObserver {
  readonly sessions: SessionWindow<VoteItem>;
  readonly #parts: ObserverParts;

  constructor(parts: ObserverParts) {
    this.#parts = parts;
    const kind = { name: 'votes', version: parts.monitored.version, memory: FEEDBACK_MEMORY };
    this.sessions = new SessionWindow(parts.context, parts.tables, kind, (session) => this.#enter(session));
  }

  add(vote: Vote, previous: Vote | null, segments: readonly string[], position: StreamPosition): void {
    const { id, about, time, a, b, choice } = vote;
    const qualityLead = choice === 'a' ? a.quality - b.quality : b.quality - a.quality;
    const item = { id, about, time, values: this.#leadsOf(vote), segments, qualityLead };
    this.sessions.add(vote.request, item, this.#leadsOf(previous), position);
  }

  #enter({ items, position, observedBy }: ClosedSession<VoteItem>): void {
    const { config } = this.#parts.context;
    for (const group of this.#parts.monitored.groups) {
      const covered = items.filter((item) => covers(item, group));
      if (covered.length === 0 || !markObserved(observedBy, group.key)) continue;
      if (group.role === 'built-in') this.#prove(covered);
      const segments = ['all'];
      for (const item of covered) {
        for (const segment of item.segments)
          if (!segments.includes(segment) && isSegmentInUse(segment, config)) segments.push(segment);
      }
      for (const segment of segments) {
        const within =
          segment === 'all' ? covered : covered.filter((item) => item.segments.includes(segment));
        this.#observe(group, segment, within, position);
      }
    }
  }

  #observe(group: Group, segment: string, items: readonly VoteItem[], position: StreamPosition): void {
    const { monitors } = this.#parts;
    const history = monitors.history('votes', segment, group);
    if (!history.begin(position, latestTime(items))) return;
    history.observeVotes(items, group.offset);
    if (history.isScanDue) monitors.scan(history);
  }

  #leadsOf(vote: Vote | null): number[] {
    return vote && !vote.targeted ? this.#parts.monitored.leads(vote) : [];
  }

  #prove(items: readonly VoteItem[]): void {
    const scored = items.filter(({ qualityLead }) => !Number.isNaN(qualityLead));
    const agreements = scored.reduce((sum, { qualityLead }) => sum + pickOfSpread(qualityLead), 0);
    if (scored.length > 0) this.#parts.monitors.proveQuality(agreements / scored.length);
  }
}
