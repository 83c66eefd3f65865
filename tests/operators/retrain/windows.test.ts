import { join } from 'node:path';
import { expect, test } from 'vitest';
import { StateStore } from '../../../lib/state/state-store.ts';
import { Windows } from '../../../operators/retrain/windows.ts';
import { METRICS, mixedTaste, simulatedVotes } from '../../lib/preference-model/simulated-votes.ts';
import { scratch } from '../../support/cli.ts';

test('reads every vote once, and trims the evicted ones unless they were cast again', async () => {
  const state = new StateStore(join(scratch(), 'store.mdb'), { durable: false });
  const windows = new Windows({ state, metrics: METRICS });
  const count = () => [...windows.chunks()].reduce((sum, { lengths }) => sum + lengths.length, 0);
  const votes = simulatedVotes(4500, mixedTaste);
  for (const vote of votes) windows.apply({ type: 'vote', vote });
  expect(count()).toBe(votes.length);

  const [kept, recast] = votes;
  windows.apply({ type: 'vote', vote: { ...recast, time: recast.time + 1 } });
  windows.evicted = { votes: votes.slice(1), opinions: [] };
  windows.trim(1000);
  expect(count()).toBe(3500);
  windows.trim(Number.POSITIVE_INFINITY);
  expect(votes.filter(({ id }) => state.table('votes').has(id))).toEqual([kept, recast]);
  await state.database.close();
});
