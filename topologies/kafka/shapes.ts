// 0.1.0 wrote no checksums, so a message without one is judged by its shape.
import type { Data, Field, RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import type { Layout } from '../../schemas/arrow/layout.ts';
import { REMEDIES } from '../../schemas/errors/index.ts';

/** The columns that tell the layouts apart, and that every release has written where its layout has them. */
const REQUIRED = new Set(['id', 'hash', 'origin', 'sequence', 'kind', 'prompt', 'about', 'a', 'b', 'values']);

export const rejectedRow = z.object({
  origin: z.string(),
  line: z.number(),
  sequence: z.number(),
  code: z.enum(Object.keys(REMEDIES)),
  reason: z.string(),
});

function hasFields(given: readonly Field[], wanted: readonly Field[]): boolean {
  return wanted.every(({ name, typeId, type, metadata }) => {
    const field = given.find((one) => one.name === name);
    if (!field) return !REQUIRED.has(name) || metadata.has('version');
    return field.typeId === typeId && hasFields(field.type.children ?? [], type.children ?? []);
  });
}

/** A damaged length could otherwise ask for more memory than there is. */
function fitsIn(bytes: number, { length, valueOffsets, children }: Data): boolean {
  return (
    length <= 8 * bytes &&
    (valueOffsets?.[length] ?? 0) <= bytes &&
    children.every((child) => fitsIn(bytes, child))
  );
}

/** Throws unless the batch has the layout's columns, and all its rows can be read. */
export function checkBatch(batch: RecordBatch, layout: Layout<object>, bytes: number): void {
  const fits = hasFields(batch.schema.fields, layout.batch([]).schema.fields) && fitsIn(bytes, batch.data);
  if (!fits || layout.rows(batch).length === 0) throw new Error('The batch is not of this topic.');
}
