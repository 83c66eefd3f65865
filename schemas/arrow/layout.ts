import { type Data, type Field, makeData, RecordBatch, Schema, type Struct } from 'apache-arrow';
import { PlumblineError } from '../errors/index.ts';
import { type Columns, struct } from './columns.ts';
import { appendRun, gather, type Run } from './gather.ts';

/** The version of the batches in topics and in the inbox. */
export const BATCH_FORMAT = 1;
export const FORMAT_KEY = 'plumbline.format';

/** The columns of one topic. Batches written with other columns or metrics are read by name. */
export interface Layout<Row> {
  batch(rows: readonly Row[]): RecordBatch;
  /** Fresh rows, which the caller may change. No batch gives no rows. */
  rows(batch: RecordBatch | undefined): Row[];
  /** The same, with only the named columns decoded. */
  select<K extends keyof Row>(batch: RecordBatch | undefined, ...names: K[]): Pick<Row, K>[];
  /** The batch in exactly this layout; usually the batch itself. */
  conform(batch: RecordBatch): RecordBatch;
  /** A batch of the `given` columns and, by name and uncopied, the other columns of `from`. Any that it lacks are blank. */
  extend(from: RecordBatch, given: Partial<Record<keyof Row, Data>>): RecordBatch;
  /** The named columns of these rows, for `extend`. */
  encode<K extends keyof Row>(rows: readonly Pick<Row, K>[], ...names: K[]): Partial<Record<keyof Row, Data>>;
  gather(batches: readonly RecordBatch[], runs: readonly Run[]): RecordBatch;
  /** The rows at these indices. */
  take(batch: RecordBatch, indices: Iterable<number>): RecordBatch;
  concat(batches: readonly RecordBatch[]): RecordBatch;
}

/** One field of a batch's data, or of a struct column. */
export function fieldOf(data: Data, name: string): Data {
  return data.children[data.type.children.findIndex((field: Field) => field.name === name)];
}

/** A struct column with one field replaced. */
export function withField(data: Data, name: string, field: Data): Data {
  const children = data.children.map((child, i) => (data.type.children[i].name === name ? field : child));
  const { type, length, nullCount, nullBitmap } = data;
  return makeData({ type: type as Struct, length, nullCount, nullBitmap, children });
}

function sameFields(x: readonly Field[], y: readonly Field[]): boolean {
  const isSame = ({ name, typeId, metadata, type }: Field, other: Field): boolean =>
    name === other.name &&
    typeId === other.typeId &&
    metadata.get('version') === other.metadata.get('version') &&
    sameFields(type.children ?? [], other.type.children ?? []);
  return x === y || (x.length === y.length && x.every((field, i) => isSame(field, y[i])));
}

function dataOf(batch: RecordBatch): Data {
  const format = Number(batch.schema.metadata.get(FORMAT_KEY));
  if (format <= BATCH_FORMAT) return batch.data;
  throw new PlumblineError(
    'newer-format',
    `A batch has format ${format}; this release reads ${BATCH_FORMAT}.`,
  );
}

export function layout<Row extends object>(columns: Columns<Row>): Layout<Row> {
  const row = struct(columns);
  const names = Object.keys(columns) as (keyof Row & string)[];
  const schema = new Schema(row.type.children, new Map([[FORMAT_KEY, String(BATCH_FORMAT)]]));
  const batchOf = (data: Data): RecordBatch => new RecordBatch(schema, data as Data<Struct>);
  const conform = (batch: RecordBatch): RecordBatch =>
    sameFields(batch.schema.fields, schema.fields) ? batch : batchOf(row.encode(row.decode(dataOf(batch))));
  const gathered = (batches: readonly RecordBatch[], runs: readonly Run[]): RecordBatch =>
    batchOf(
      gather(
        batches.map((batch) => dataOf(conform(batch))),
        runs,
      ),
    );
  return {
    conform,
    gather: gathered,
    encode: (rows, ...wanted) =>
      Object.fromEntries(
        wanted.map((name) => [name, columns[name].encode(rows.map((one) => one[name]))]),
      ) as Record<keyof Row, Data>,
    batch: (rows) => batchOf(row.encode(rows)),
    rows: (batch) => (batch ? row.decode(dataOf(batch)) : []),
    select<K extends keyof Row>(batch: RecordBatch | undefined, ...wanted: K[]): Pick<Row, K>[] {
      const picked = Object.fromEntries(wanted.map((name) => [name, columns[name]]));
      return batch ? struct(picked as Columns<Pick<Row, K>>).decode(dataOf(batch)) : [];
    },
    extend(from, given): RecordBatch {
      const { numRows: length } = from;
      const blank = (name: keyof Row): Data =>
        columns[name].encode(new Array(length).fill(columns[name].blank));
      const children = names.map((name) => given[name] ?? fieldOf(dataOf(from), name) ?? blank(name));
      return batchOf(makeData({ type: row.type as Struct, length, children }));
    },
    take(batch, indices): RecordBatch {
      const runs: Run[] = [];
      for (const index of indices) appendRun(runs, 0, index);
      return gathered([batch], runs);
    },
    concat: (batches) =>
      batches.length === 1
        ? batches[0]
        : gathered(
            batches,
            batches.map(({ numRows }, i) => [i, 0, numRows]),
          ),
  };
}
