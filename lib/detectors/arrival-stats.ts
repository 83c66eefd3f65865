const DAY = 864e5;
/** Something has started, and so can stop, once it has happened this often. */
export const STARTED = 10;
/** Random arrivals leave a gap of this many mean gaps about twice in a billion. */
const MEAN_GAPS = 20;
/** Under three days of traffic may not include a nightly gap. */
const SHORT_HISTORY = 3 * DAY;

/** How often something arrives, learnt from the records' own times so that a backfill counts too. */
export interface ArrivalStats {
  count: number;
  earliest: number;
  latest: number;
  /** The two longest gaps. The longest may be an outage; a gap that came twice is normal. */
  longest: number;
  secondLongest: number;
  /** When it last happened: on the wall clock, or in a replay on the records'. */
  lastSeen: number;
  /** The votes joined and the records seen by then, and the records seen when it first happened. */
  atVote: number;
  atRecord: number;
  firstRecord: number;
  incident: string | null;
}

export function newArrivalStats(firstRecord: number): ArrivalStats {
  const gaps = { count: 0, earliest: 0, latest: 0, longest: 0, secondLongest: 0 };
  return { ...gaps, lastSeen: 0, atVote: 0, atRecord: firstRecord, firstRecord, incident: null };
}

export function learn(arrivals: ArrivalStats, ownTime: number, watermark: number): void {
  if (ownTime > 0) arrivals.count++;
  const time = Math.min(ownTime, watermark);
  if (time === 0) return;
  if (arrivals.latest === 0) arrivals.earliest = arrivals.latest = time;
  if (time < arrivals.earliest) arrivals.earliest = time;
  if (time <= arrivals.latest) return;
  const gap = time - arrivals.latest;
  arrivals.secondLongest = Math.max(arrivals.secondLongest, Math.min(arrivals.longest, gap));
  arrivals.longest = Math.max(arrivals.longest, gap);
  arrivals.latest = time;
}

/** A silence that its past does not account for. `mayPause` says that it may pause for a night. */
export function unusualSilence(
  { count, earliest, latest, secondLongest }: ArrivalStats,
  mayPause: boolean,
): number {
  const meanGap = (latest - earliest) / (count - 1);
  // A few hundred a day may well come in office hours only; many thousands hardly do.
  const night = mayPause && latest - earliest < SHORT_HISTORY ? Math.min(DAY, 1000 * meanGap) : 0;
  return Math.max(MEAN_GAPS * meanGap, 1.5 * secondLongest, night);
}

/** Whether more records have passed without it than its coverage accounts for. */
export function isMissed({ count, atRecord, firstRecord }: ArrivalStats, records: number): boolean {
  return records - atRecord >= MEAN_GAPS * Math.max(1, (atRecord - firstRecord) / (count - 1));
}
