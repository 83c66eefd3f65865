import { expect, test } from 'vitest';
import { StoredWindows } from '../../../operators/retrain/refit/stored-windows.ts';
import { Store } from '../../../operators/retrain/store/store.ts';
import { METRICS, mixedTaste, simulatedVotes } from '../../lib/preference-model/simulated-votes.ts';
import { scratch } from '../../support/cli.ts';

test('reads every vote once, and trims the spent ones unless they were cast again', async () => {
  const store = new Store(scratch(), METRICS, false);
  const windows = new StoredWindows(store, (work) => work());
  const votes = simulatedVotes(4500, mixedTaste);
  await store.database.transact(() => {
    for (const vote of votes) store.votes.put(vote.id, vote);
  });
  let read = 0;
  for await (const { lengths } of windows.chunks()) read += lengths.length;
  expect(read).toBe(votes.length);

  const [kept, recast] = votes;
  await store.database.transact(() => store.votes.put(recast.id, { ...recast, time: recast.time + 1 }));
  await windows.trim({ votes: votes.slice(1), opinions: [] });
  expect(new Set(store.votes.keys())).toEqual(new Set([kept.id, recast.id]));
  await store.database.close();
});
