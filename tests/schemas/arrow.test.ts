import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromIpc, toIpc } from '../../schemas/arrow/ipc.ts';
import { entryLayout, measuredLayout } from '../../schemas/arrow/layouts.ts';

const text = fc.string({ unit: 'binary' });
const maybe = (value) => fc.option(value, { freq: 2 });
const mapOf = (value) => fc.array(fc.tuple(text, value), { maxLength: 3 }).map((entries) => new Map(entries));
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const choice = fc.constantFrom('a', 'b', 'tie');
const marks = { system: maybe(text), scores: mapOf(fc.double()), ratings: mapOf(fc.double()) };
const head = {
  id: text,
  hash: text,
  traced: fc.constant(null),
  time: fc.double(),
  stamped: fc.boolean(),
  origin: text,
  line: fc.nat(),
  sequence: fc.nat(),
  request: text,
  sourceHash: text,
  tags: mapOf(text),
  rater: maybe(text),
  choice: maybe(choice),
  thumb: maybe(fc.constant('up')),
  verdicts: mapOf(choice),
  targeted: fc.boolean(),
};
const metric = (name, version = '1') => ({ name, version, family: 'test', usesReference: false });
const side = record({
  ...marks,
  isReference: fc.boolean(),
  quality: fc.double(),
  values: fc.float64Array({ minLength: 2, maxLength: 2 }),
});
const measured = record({
  ...head,
  kind: fc.constant('pair'),
  language: fc.string(),
  sourceKind: fc.string(),
  dropped: fc.array(fc.string()),
  rivalHash: fc.string(),
  outputs: fc.array(text),
  a: side,
  b: maybe(side),
  probabilityA: fc.double(),
  reasons: fc.array(record({ metric: text, shap: fc.double() })),
  model: maybe(text),
});

test('scored rows come back from Arrow IPC as they went in', () => {
  const layout = measuredLayout([metric('x'), metric('y')]);
  fc.assert(
    fc.property(fc.array(measured, { maxLength: 20, size: 'max' }), (rows) => {
      expect(layout.rows(fromIpc(toIpc(layout.batch(rows))))).toEqual(rows);
    }),
    { numRuns: 30 },
  );
});

test('metrics are read by name, and another version of one is missing', () => {
  const [row] = fc.sample(measured, 1);
  row.a.values = Float64Array.of(1, 2);
  const batch = fromIpc(toIpc(measuredLayout([metric('x'), metric('y')]).batch([row])));
  const [read] = measuredLayout([metric('y'), metric('x', '2'), metric('z')]).rows(batch);
  expect([...read.a.values]).toEqual([2, Number.NaN, Number.NaN]);
});

test('a batch of a later format is refused', () => {
  const batch = fromIpc(toIpc(entryLayout.batch([{ key: 'k', value: null }])));
  batch.schema.metadata.set('plumbline.format', '2');
  expect(() => entryLayout.rows(batch)).toThrow(/format 2/);
});

test('gathering rows from columns equals picking them from the decoded rows', () => {
  const layout = measuredLayout([metric('x'), metric('y')]);
  const batches = fc.array(fc.array(measured, { minLength: 1, maxLength: 12 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(batches, fc.array(fc.nat()), (parts, picks) => {
    const all = parts.flat();
    const joined = layout.concat(parts.map((rows) => fromIpc(toIpc(layout.batch(rows)))));
    expect(layout.rows(joined)).toEqual(all);
    const indices = picks.map((pick) => pick % all.length);
    const taken = fromIpc(toIpc(layout.take(joined, indices)));
    expect(layout.rows(taken)).toEqual(indices.map((index) => all[index]));
  });
  fc.assert(property, { numRuns: 40 });
});
