// Keeps one record on which an operator fails from stopping the pipeline, now and at each later start.
import { type Data, RecordBatch, type Struct } from 'apache-arrow';
import type { Streams } from '../operators/operator.ts';
import { appendRun, gather, type Run } from '../schemas/arrow/gather.ts';
import { rejectedLayout } from '../schemas/arrow/layouts.ts';
import { hasErrorCode } from '../schemas/errors/index.ts';
import type { Position } from '../schemas/rows.ts';
import { type Batches, batchesIn } from '../schemas/topics.ts';

/** An error with a code of ours, or of the system, is about the surroundings and would hit any record. */
export function mayBeCausedByInput(error: unknown): boolean {
  return !hasErrorCode(error) && !Object.hasOwn(Object(error), 'errno');
}

function gathered(batches: readonly RecordBatch[], runs: readonly Run[]): RecordBatch {
  return new RecordBatch(
    batches[0].schema,
    gather(
      batches.map(({ data }) => data),
      runs,
    ) as Data<Struct>,
  );
}

const keyOf = ({ origin, sequence }: Position): string => `${sequence} ${origin}`;
const positionsIn = (batch: RecordBatch): Position[] =>
  rejectedLayout.select(batch, 'origin', 'line', 'sequence');

/** The records of the input, in order. An output and its pairs have one position. */
export function recordsIn(input: Batches): Position[] {
  const positions = batchesIn(input).flatMap(([, batch]) => positionsIn(batch));
  return [...new Map(positions.map((one) => [keyOf(one), one])).values()].sort(
    (x, y) => x.sequence - y.sequence,
  );
}

/** The part of the input that belongs to these records. */
export function partOf(input: Batches, records: readonly Position[]): Batches {
  const wanted = new Set(records.map(keyOf));
  const part: Batches = {};
  for (const [topic, batch] of batchesIn(input)) {
    const runs: Run[] = [];
    for (const [row, position] of positionsIn(batch).entries())
      if (wanted.has(keyOf(position))) appendRun(runs, 0, row);
    if (runs.length > 0) part[topic] = gathered([batch], runs);
  }
  return part;
}

/** The outputs of several calls, as that of one. */
export function merged(outputs: readonly Streams[]): Streams {
  const output: Streams = { events: outputs.flatMap(({ events = [] }) => events) };
  for (const topic of new Set(outputs.flatMap(batchesIn).map(([name]) => name))) {
    const batches = outputs.flatMap((one) => one[topic] ?? []);
    output[topic] = gathered(
      batches,
      batches.map(({ numRows }, i) => [i, 0, numRows]),
    );
  }
  return output;
}
