/** A place in the input. */
export interface Moment {
  /** Counts every record, vote and opinion, so that it orders what has no time. */
  step: number;
  /** Votes joined. */
  atVote: number;
  /** The latest time that any record has shown, so it never goes back. */
  time: number;
}

export function stamp({ time, atVote }: Moment): { time: string; atVote: number } {
  return { time: new Date(time).toISOString(), atVote };
}
