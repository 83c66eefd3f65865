import { expect, test } from 'vitest';
import { MetricSpace } from '../../../lib/metrics/metric-space.ts';
import { measuredLayout } from '../../../schemas/arrow/layouts.ts';
import { parseSampleOptions } from '../../../schemas/sample.ts';
import { topologyFor } from '../../../topologies/graph.ts';
import { Task } from '../../../topologies/task.ts';
import { testContext } from '../../support/context.ts';
import { comparison, DAY, drive, monthOf, output } from '../../support/driver.ts';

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

test('outputs of different sources make no pair and no vote, whatever their request', async () => {
  const run = await drive();
  const rated = (id, source, overall) => output(id, { source, ratings: { overall } });
  await run.send([
    rated('a', 'Fog came.', 1),
    rated('b', 'Snow fell.', 2),
    rated('c', 'Fog came.', 3),
    output('d', { source: null }),
  ]);
  expect(pairsIn(run.scored)).toEqual(['a|c', 'c|d', 'b|d', 'a|d']);
  expect((await run.summary()).votes.joined).toBe(1);
});

test('it holds a bounded number of outputs, and says from where to replay them', async () => {
  const rows = await outputRows(['a', 'b', 'c', 'd'].map((id) => output(id)));
  const context = await testContext({ pair: { capacity: 2 } });
  const layout = measuredLayout(context.metrics);
  const pair = new Task(topologyFor(context).nodes[2], context);
  await pair.start();
  const deliver = async (row, offset) =>
    pairsIn(layout.rows((await pair.process({ featurized: layout.batch([row]) }, undefined, offset)).paired));
  expect(pair.operator.replayFrom()).toBeNull();
  for (const [offset, row] of rows.slice(0, 3).entries()) await deliver(row, offset);
  expect(pair.operator.replayFrom()).toBe(1);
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

test('an output that is rejected as `id-conflict` is in no pair', async () => {
  const run = await drive();
  await run.send([output('x'), comparison('c')]);
  await run.send(['x', 'c'].map((id) => output(id, { request: 'q', text: 'Other content.' })));
  await run.send([output('y', { request: 'q' }), output('z')]);
  expect(run.rejected.map(({ code }) => code)).toEqual(['id-conflict', 'id-conflict']);
  expect(pairsIn(run.scored)).toEqual(['x|z']);
  expect(
    (await run.pipeline.query('sample', parseSampleOptions({})))
      .map(({ about }) => [about].flat().sort())
      .sort(),
  ).toEqual([['c'], ['x', 'z']]);
});

test('nor is a deleted one, even after a restart or when it is sent again', async () => {
  const first = await drive({}, { replay: false });
  await first.send([output('x'), output('y')]);
  await first.command({ type: 'delete', id: 'x' });
  await first.send([output('z')]);
  expect(pairsIn(first.paired)).toEqual(['x|y', 'y|z']);
  await first.close();

  const second = await drive({}, { replay: false, folder: first.folder, from: 3 });
  await second.send([output('x'), output('w')]);
  expect(pairsIn(second.paired)).toEqual(['w|z', 'w|y']);
});

test('an output is held for its retention, and for the grace after its arrival', async () => {
  const run = await drive({}, { replay: false });
  const month = (system) => monthOf(system, run.clock.time - 40 * DAY);
  await run.send(month('v1'));
  await run.send(month('v2'));
  expect(pairsIn(run.scored)).toHaveLength(300);

  const third = month('v3');
  run.clock.time += DAY;
  await run.send([comparison('passing', { time: third.at(-1).time })]);
  await run.send(third);
  const late = pairsIn(run.paired).filter((id) => id.includes('v3') && id.includes('v1'));
  expect(late).toContain('v1-299|v3-299');
  expect(late).not.toContain('v1-0|v3-0');
});
