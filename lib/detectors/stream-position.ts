/** A place in the input. */
export interface StreamPosition {
  /** Counts every record, vote and opinion, so that it orders what has no time. */
  step: number;
  /** Votes joined. */
  atVote: number;
  /** The watermark. */
  time: number;
}

export function stamp({ time, atVote }: StreamPosition): { time: string; atVote: number } {
  return { time: new Date(time).toISOString(), atVote };
}

export const DAY = 86_400_000;
