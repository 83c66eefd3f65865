import { expect, test } from 'vitest';
import { MetricSpace } from '../../../lib/metrics/metric-space.ts';
import { openPair } from '../../../operators/pair/pair.ts';
import { measuredLayout } from '../../../schemas/arrow/layouts.ts';
import { testContext } from '../../support/context.ts';
import { drive, output } from '../../support/driver.ts';

const pairsIn = (rows) => rows.filter(({ kind }) => kind === 'pair').map(({ id }) => id);

async function outputRows(records) {
  const run = await drive();
  await run.send(records);
  return run.scored.filter(({ kind }) => kind === 'output');
}

test('an output meets the latest earlier outputs of its request from other systems', async () => {
  const run = await drive({ pair: { rivals: 2 } });
  await run.send([
    output('d'),
    output('c'),
    output('elsewhere', { request: 'q' }),
    output('b', { system: 'system-c' }),
    output('a'),
  ]);
  expect(pairsIn(run.scored)).toEqual(['c|d', 'b|d', 'a|b', 'a|c']);
  expect(run.scored.at(-1)).toMatchObject({
    outputs: ['a', 'c'],
    a: { system: 'system-a' },
    b: { system: 'system-c' },
  });
});

test('it holds a bounded number of outputs, and says from where to replay them', async () => {
  const rows = await outputRows(['a', 'b', 'c', 'd'].map((id) => output(id)));
  const context = await testContext({ pair: { capacity: 2 } });
  const layout = measuredLayout(context.metrics);
  const pair = openPair(context);
  const deliver = async (row, offset) =>
    pairsIn(
      layout.rows(
        (await pair.process({ featurized: layout.batch([row]) }, new Map([['p', offset + 1]]))).paired,
      ),
    );
  expect(pair.oldestHeld()).toBeNull();
  for (const [offset, row] of rows.slice(0, 3).entries()) await deliver(row, offset);
  expect(pair.oldestHeld()).toBe(1);
  expect(await deliver(rows[3], 3)).toEqual(['c|d', 'b|d']);
  expect(await deliver(rows[3], 3)).toEqual(['c|d']);
});

test('spread and level negate lower-is-better scores, and blank reference metrics beside a reference', () => {
  const metrics = ['rouge_1', 'words'].map((name) => ({
    name,
    version: '1',
    family: 'f',
    usesReference: name === 'rouge_1',
  }));
  const space = new MetricSpace(metrics, ['cost@2', 'judge'], ['cost']);
  const a = {
    values: [1, 10],
    isReference: true,
    scores: new Map([
      ['cost@2', 3],
      ['judge', 1],
    ]),
  };
  const b = { values: [0.5, 4], isReference: false, scores: new Map([['cost@2', 1]]) };
  const level = new Float64Array(4);
  expect([...space.spread({ a, b }, new Float64Array(4), level)]).toEqual([Number.NaN, 6, -2, Number.NaN]);
  expect([...level]).toEqual([Number.NaN, 7, -2, Number.NaN]);
});
