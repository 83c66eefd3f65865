const DAY = 864e5;
/** Something has started, and so can stop, once it has happened this often. */
export const STARTED = 10;
/** Random arrivals leave a gap of this many mean gaps about twice in a billion. */
const MEAN_GAPS = 20;
/** Until it has been seen for this long, a pulse may not have shown its nights yet. */
const YOUTH = 3 * DAY;

/** The rhythm of something that keeps happening, learnt from records' own times so that a backfill teaches it. */
export interface Pulse {
  count: number;
  earliest: number;
  latest: number;
  /** The two longest gaps. The longest may be an outage; a gap that came twice is a habit. */
  longest: number;
  habit: number;
  /** When it last happened: on the wall clock, or in a replay on the records'. */
  heard: number;
  /** The votes joined and the records seen by then, and the records seen when it first happened. */
  atVote: number;
  atRecord: number;
  firstRecord: number;
  incident: string | null;
}

export function newPulse(firstRecord: number): Pulse {
  const rhythm = { count: 0, earliest: 0, latest: 0, longest: 0, habit: 0 };
  return { ...rhythm, heard: 0, atVote: 0, atRecord: firstRecord, firstRecord, incident: null };
}

export function learn(pulse: Pulse, time: number): void {
  if (time === 0) return;
  pulse.count++;
  if (pulse.latest === 0) pulse.earliest = pulse.latest = time;
  if (time < pulse.earliest) pulse.earliest = time;
  if (time <= pulse.latest) return;
  const gap = time - pulse.latest;
  pulse.habit = Math.max(pulse.habit, Math.min(pulse.longest, gap));
  pulse.longest = Math.max(pulse.longest, gap);
  pulse.latest = time;
}

/** A silence that this pulse's past does not account for. `sleeps` says that it may pause for a night. */
export function unusualSilence({ count, earliest, latest, habit }: Pulse, sleeps: boolean): number {
  const meanGap = (latest - earliest) / (count - 1);
  // A few hundred a day may well come in office hours only; many thousands hardly do.
  const night = sleeps && latest - earliest < YOUTH ? Math.min(DAY, 1000 * meanGap) : 0;
  return Math.max(MEAN_GAPS * meanGap, 1.5 * habit, night);
}

/** Whether more records have passed without it than its coverage accounts for. */
export function isMissed({ count, atRecord, firstRecord }: Pulse, records: number): boolean {
  return records - atRecord >= MEAN_GAPS * Math.max(1, (atRecord - firstRecord) / (count - 1));
}
