import { PART } from '../store/database.ts';
import type { KeptTable } from '../store/store.ts';
import { keyOf } from './books.ts';
import type { Ledger } from './ledger.ts';
import { kindOf } from './waiting.ts';

/** Bounds one sweep, which holds up the retrainer; the next takes up where it stopped. */
const KEYS_PER_SWEEP = 20_000;

/**
 * Removes records and waiting feedback that are past retention by their own time and have had their
 * grace since they arrived, and later their ids. Returns whether it removed anything.
 */
export function sweep({ books, waiting }: Ledger): boolean {
  const { store, counts, context } = books;
  const { retention } = context.config;
  const now = context.now();
  let budget = KEYS_PER_SWEEP;
  const due = [];
  for (const [key, lease] of store.leases.entries({ end: [counts.watermark - retention.records] })) {
    // Leases in a backfill arrive about in order of time, so what follows is in its grace too.
    if (budget <= 0 || lease.arrived + retention.grace > now) break;
    due.push({ key, lease });
    budget -= lease.kept.ids.length + 1;
  }
  for (const { key, lease } of due) {
    for (let slot = lease.slots[0]; slot < lease.slots[1]; slot++) store.records.remove(slot);
    for (const row of lease.pending.flatMap((id) => store.pending.get(id) ?? [])) {
      waiting.remove(row);
      counts.feedback[kindOf(row)].expired += 1;
    }
    store.leases.remove(key);
    store.spentLeases.put([lease.arrived, key[1]], { ...lease, pending: [] });
  }
  while (budget > 0) {
    const [spent] = store.spentLeases.entries({ end: [now - retention.ids], limit: 1 });
    if (spent === undefined) break;
    for (const [table, keys] of Object.entries(spent[1].kept)) {
      for (const key of keys) store[table as KeptTable].remove(key);
      budget -= keys.length;
    }
    store.spentLeases.remove(spent[0]);
  }
  return budget < KEYS_PER_SWEEP;
}

/**
 * Removes a record with every vote and opinion on it, and returns whether there was anything. Its id
 * stays counted, as it would be in a store rebuilt from the topics.
 */
export function erase({ books, waiting, remarks }: Ledger, id: string): boolean {
  const { store, counts } = books;
  const slot = books.slotOf(id);
  if (slot !== undefined) store.records.remove(slot);
  const early = waiting.for(id);
  for (const row of early) waiting.remove(row);

  const pairs = [keyOf(id, ''), ...remarks.ballots.linkedTo(id).map((other) => keyOf(...[id, other].sort()))];
  for (const pair of pairs) {
    for (const [key] of store.ballots.under(pair)) {
      store.ballots.remove(key);
      counts.feedback.votes.joined -= 1;
    }
    store.standing.remove(keyOf('verdicts', pair));
  }
  const opinions = store.standing.under('opinion', id);
  counts.feedback.opinions.joined -= opinions.length;
  for (const [key] of [...opinions, ...store.standing.under('scores', id)]) store.standing.remove(key);

  // The windows outlast the ballots, so they are searched on their own.
  const votes = store.votes.keys().filter((key) => key.split(PART, 2).includes(id));
  for (const key of votes) store.votes.remove(key);
  const shown = store.opinions.under('opinion', id);
  for (const [key] of shown) store.opinions.remove(key);
  counts.changes += 1;
  return slot !== undefined || early.length + votes.length + shown.length > 0;
}
