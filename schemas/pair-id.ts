const SEPARATOR = '|';

/** The public id of a pair of outputs: their ids, sorted. */
export function pairId(outputs: readonly string[]): string {
  return outputs.toSorted().join(SEPARATOR);
}

/** The two outputs that an id would stand for if it were a pair's. */
export function splitPairId(id: string): string[] | null {
  const outputs = id.split(SEPARATOR);
  return outputs.length === 2 && outputs[0] !== '' && outputs[0] < outputs[1] ? outputs : null;
}

/** Summaries of different sources cannot be compared. One with no source may be of any. */
export function mayShareSource(x: { sourceHash?: string }, y: { sourceHash?: string }): boolean {
  return !x.sourceHash || !y.sourceHash || x.sourceHash === y.sourceHash;
}
