import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openClean } from '../../operators/clean/clean.ts';
import { Intake, identitiesIn } from '../../topologies/intake.ts';
import { Meter } from '../../topologies/meter.ts';
import { testContext } from '../support/context.ts';

const context = await testContext({ batch: { rows: 4 } }, { replay: false });

function intakeTo(append) {
  const sink = {
    origin: 'http',
    firstSequence: 70,
    backlog: { records: 0, bytes: 0 },
    hashes: async () => [],
  };
  return new Intake(context, openClean(context), { ...sink, append }, new Meter());
}

const body = (goods) =>
  goods.map((good, i) => ({ json: good ? '{"text":"Fog."}' : '?', fault: null, line: i + 1 }));

it('bodies that arrive together share one write, and each hears only of its own lines', async () => {
  const bodies = fc.array(fc.array(fc.boolean(), { minLength: 1 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(bodies, async (all) => {
      const writes = [];
      const intake = intakeTo(async (parts) => writes.push(parts));
      const receipts = await Promise.all(all.map((goods) => intake.submit(body(goods))));
      expect(
        receipts.map(({ accepted, rejections }) => [accepted, rejections.map(({ line }) => line)]),
      ).toEqual(
        all.map((goods) => [goods.filter(Boolean).length, goods.flatMap((good, i) => (good ? [] : i + 1))]),
      );
      expect(writes).toHaveLength(1);
      expect(writes[0].at(-1).end).toBe(70 + all.flat().length);
      const sequences = writes[0]
        .flatMap(({ batches }) => identitiesIn(batches))
        .map(({ sequence }) => sequence);
      expect(sequences).toEqual(all.flat().flatMap((good, i) => (good ? 70 + i : [])));
    }),
    { numRuns: 25 },
  );
});

it('a failed write acknowledges nothing, and the next one goes through', async () => {
  const failures = [new Error('full')];
  const intake = intakeTo(async () => failures.length > 0 && Promise.reject(failures.pop()));
  const outcomes = await Promise.allSettled([intake.submit(body([true])), intake.submit(body([true]))]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await intake.submit(body([true]))).toMatchObject({ accepted: 1 });
});
