import { type Data, DataType, type List, makeData } from 'apache-arrow';
import { bit, bitmap } from './columns.ts';

/** Rows `start` up to `end` of one of the source columns. */
export type Run = [source: number, start: number, end: number];

/** Adds rows to a list of runs, and extends the last run where it can. */
export function appendRun(runs: Run[], source: number, start: number, end: number = start + 1): void {
  const last = runs.at(-1);
  if (last?.[0] === source && last[2] === start) last[2] = end;
  else if (end > start) runs.push([source, start, end]);
}

function gatherBits(runs: readonly Run[], isSet: (source: number, row: number) => boolean): Uint8Array {
  const flags: boolean[] = [];
  for (const [source, start, end] of runs)
    for (let row = start; row < end; row++) flags.push(isSet(source, row));
  return bitmap(flags.length, (i) => flags[i]);
}

function gatherValues<T extends Uint8Array | Float64Array>(
  sources: readonly Data[],
  runs: readonly Run[],
  into: T,
): T {
  let at = 0;
  for (const [source, start, end] of runs) {
    const { values } = sources[source];
    // A view costs more than copying a few values.
    if (end - start > 32) into.set(values.subarray(start, end), at);
    else for (let i = start; i < end; i++) into[at + i - start] = values[i];
    at += end - start;
  }
  return into;
}

/** A new column of the given rows, copied without decoding them. The sources must all be of one type. */
export function gather(sources: readonly Data[], runs: readonly Run[]): Data {
  const { type } = sources[0];
  const length = runs.reduce((sum, [, start, end]) => sum + end - start, 0);
  const isValid = (source: number, row: number): boolean =>
    sources[source].nullCount === 0 || bit(sources[source].nullBitmap, row);
  const nullBitmap = sources.some(({ nullCount }) => nullCount > 0) ? gatherBits(runs, isValid) : undefined;
  const head = { length, nullBitmap };
  const childOf = (index: number, rows: readonly Run[]): Data => {
    const columns = sources.map(({ children }) => children[index]);
    return gather(columns, rows);
  };
  if (DataType.isStruct(type))
    return makeData({ ...head, type, children: type.children.map((_, index) => childOf(index, runs)) });
  if (DataType.isFloat(type))
    return makeData({ ...head, type, data: gatherValues(sources, runs, new Float64Array(length)) });
  const isSet = (source: number, row: number): boolean => bit(sources[source].values, row);
  if (DataType.isBool(type)) return makeData({ ...head, type, data: gatherBits(runs, isSet) });

  // Text, lists and maps: each row is a range of bytes or items.
  const valueOffsets = new Int32Array(length + 1);
  const items: Run[] = [];
  let at = 0;
  for (const [source, start, end] of runs) {
    const offsets = sources[source].valueOffsets;
    for (let row = start; row < end; row++, at++)
      valueOffsets[at + 1] = valueOffsets[at] + offsets[row + 1] - offsets[row];
    appendRun(items, source, offsets[start], offsets[end]);
  }
  if (!DataType.isUtf8(type))
    return makeData({ ...head, type: type as List, valueOffsets, child: childOf(0, items) });
  const data = gatherValues(sources, items, new Uint8Array(valueOffsets[length]));
  return makeData({ ...head, type, valueOffsets, data });
}
