import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import { isSegmentInUse } from '../../lib/evaluation/segments.ts';
import { mean } from '../../lib/statistics/aggregates.ts';
import type { Vote } from '../../schemas/evidence.ts';
import type { StatefulContext } from '../operator.ts';
import type { DropMonitors } from './drop-monitors.ts';
import {
  type ClosedSession,
  covers,
  FEEDBACK_MEMORY,
  type Item,
  type Observer,
  SessionWindow,
} from './session-window.ts';

/** Its values are leads: how far each metric put the chosen text ahead. */
interface VoteItem extends Item {
  segments: readonly string[];
  /** The lead by `quality`, which is how the scorer behind the `quality` alert proves itself. */
  qualityLead: number;
}

type SegmentedVote = { vote: Vote; previous: Vote | null; segments: readonly string[] };

/** An observation is a metric's mean agreement with the decisive votes of one request. */
export function voteObserver(context: StatefulContext, monitors: DropMonitors): Observer<SegmentedVote> {
  const { monitored } = monitors;

  function observe({ items, position, isNewTo }: ClosedSession<VoteItem>): void {
    for (const group of monitored.groups) {
      const covered = items.filter((item) => covers(item, group));
      if (covered.length === 0 || !isNewTo(group.key)) continue;
      if (group.role === 'built-in') {
        const picks = covered.map(({ qualityLead }) => pickOfSpread(qualityLead)).filter(Number.isFinite);
        if (picks.length > 0) monitors.addQualityAgreement(mean(picks));
      }
      for (const segment of new Set(['all', ...covered.flatMap(({ segments }) => segments)])) {
        if (!isSegmentInUse(segment, context.config)) continue;
        const votes = segment === 'all' ? covered : covered.filter((item) => item.segments.includes(segment));
        monitors.observe('votes', segment, group, votes, position, (history) =>
          history.observeVotes(votes, group.offset),
        );
      }
    }
  }

  const kind = { name: 'votes', columns: () => monitored.columns, memory: FEEDBACK_MEMORY };
  const sessions = new SessionWindow(context, kind, observe);
  const leadsOf = (vote: Vote | null): number[] => (vote && !vote.targeted ? monitored.leads(vote) : []);
  function add({ vote, previous, segments }: SegmentedVote, position: StreamPosition): void {
    const { id, about, time, a, b, choice } = vote;
    const qualityLead = choice === 'a' ? a.quality - b.quality : b.quality - a.quality;
    const item = { id, about, time, values: leadsOf(vote), segments, qualityLead };
    sessions.add(vote.request, item, leadsOf(previous), position);
  }
  return { sessions, add };
}
