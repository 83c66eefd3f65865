// What an `agreement` or `quality` incident says of the monitors that fell.
import type { Disagreement, Drop, Incident } from '../../schemas/summary/alerts.ts';
import { causeOf, expectedFromMix } from './difficulty.ts';
import type { Moment } from './moment.ts';
import type { Group, Role } from './roster.ts';
import type { Change } from './scan.ts';
import { estimateOf } from './tally.ts';
import type { Track } from './track.ts';

const MOST_DROPS = 40;
const MOST_DISAGREEMENTS = 10;
/** People act on their own scores, so those lead an incident. */
const RANKS: Record<Role, number> = { score: 0, verdict: 0, scorer: 1, 'built-in': 2, quality: 2 };

export interface DropNote {
  drop: Drop;
  rank: number;
  evidence: number;
  start: Moment;
}

/** One monitor. */
export interface Place {
  track: Track;
  group: Group;
  column: number;
}

export function isNoteOf({ drop }: DropNote, { track, group, column }: Place): boolean {
  return (
    drop.metric === group.names[column] &&
    drop.segment === track.id.segment &&
    drop.signal === track.id.signal
  );
}

export function noteOf(
  { track, group, column }: Place,
  { before, after, evidence, split }: Change,
): DropNote {
  const { segment, signal } = track.id;
  const drop: Drop = {
    metric: group.names[column],
    segment,
    signal,
    before: estimateOf(before),
    after: estimateOf(after),
    cause: signal === 'votes' ? causeOf(before, after) : null,
    expectedFromMix: signal === 'votes' ? expectedFromMix(before, after) : null,
  };
  return { drop, rank: RANKS[group.role], evidence, start: track.buckets[split].start };
}

/** The strongest first. A drop in one segment is stronger there than in `all`, so that segment leads. */
export function ranked(notes: readonly DropNote[]): DropNote[] {
  return notes.toSorted((a, b) => a.rank - b.rank || b.evidence - a.evidence).slice(0, MOST_DROPS);
}

export function disagreementsOf({ track, group, column }: Place, { split }: Change): Disagreement[] {
  const cases = track.buckets
    .slice(split)
    .flatMap(({ telling: { [column]: ids }, strengths }) =>
      ids ? [{ ids, strength: strengths[column] }] : [],
    );
  const strongest = cases.sort((a, b) => b.strength - a.strength).slice(0, MOST_DISAGREEMENTS);
  return strongest.map(({ ids }) => ({ metric: group.names[column], ids: [...ids] }));
}

/** `named` are the metrics that the incident had so far, some of whose notes may have been cut. */
export function headline(
  notes: readonly DropNote[],
  named: readonly string[],
): Pick<Incident, 'metrics' | 'segment' | 'before' | 'after' | 'cause' | 'drops'> {
  const drops = notes.map(({ drop }) => drop);
  const [{ segment, before, after, cause }] = drops;
  const metrics = [...new Set([...drops.map(({ metric }) => metric), ...named])];
  return { metrics, segment, before: before.value, after: after.value, cause, drops };
}
