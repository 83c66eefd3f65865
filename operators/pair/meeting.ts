import type { Config } from '../../schemas/config/index.ts';

const JOINER = '|';

interface Timed {
  time: number;
  stamped: boolean;
}

/** The public id of a pair of outputs: their ids, sorted. */
export function pairId(outputs: readonly string[]): string {
  return outputs.toSorted().join(JOINER);
}

/** The two outputs that an id would stand for if it were a pair's. */
export function splitPairId(id: string): string[] | null {
  const outputs = id.split(JOINER);
  return outputs.length === 2 && outputs[0] !== '' && outputs[0] < outputs[1] ? outputs : null;
}

/**
 * Whether two things happened close enough to meet. It goes by their own times and not by when they
 * arrived, so the answer is the same in any order. A stamped time says nothing of when it happened.
 */
export function withinReach(x: Timed, y: Timed, { retention }: Config): boolean {
  return x.stamped || y.stamped || Math.abs(x.time - y.time) <= retention.records;
}
