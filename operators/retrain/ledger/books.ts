import { hash32 } from '../../../lib/statistics/hash.ts';
import type { Opinion, Vote } from '../../../schemas/evidence.ts';
import type { Position, RejectedRow } from '../../../schemas/rows.ts';
import type { Summary } from '../../../schemas/summary/index.ts';
import type { Context } from '../../operator.ts';
import type { StoredRecord } from '../store/codecs.ts';
import { PART } from '../store/database.ts';
import type { KeptTable, Lease, Moment, Standing, Store } from '../store/store.ts';

export type FeedbackKind = 'votes' | 'opinions' | 'lateScores';

export interface Counts {
  records: { accepted: number; duplicate: number; rejected: number };
  rejections: Map<string, number>;
  /** `expired` leaves out what is overdue but still stored. */
  feedback: Record<FeedbackKind, { joined: number; waiting: number; expired: number }>;
  gaps: Summary['gaps'];
  /** The names of the user's scores, and of their pairwise judges. */
  scores: string[];
  judges: string[];
  /** The latest time seen. */
  watermark: number;
  slots: number;
  leases: number;
  /** Rises with each vote or opinion that joins. */
  arrivals: number;
  /** Rises with each change to the windows. */
  changes: number;
  offsets: Map<string, number>;
}

/** What the monitors are told, in order. `previous` is the same vote or opinion before it changed. */
export type Join =
  { vote: Vote; previous: Vote | null; atVote: number } | { opinion: Opinion; previous: Opinion | null };

export function keyOf(...parts: (string | number)[]): string {
  return parts.join(PART);
}

export function momentOf({ time, sequence, origin }: Position & { time: number }): Moment {
  return [time, sequence, hash32(origin)];
}

export function isLater(x: Moment, y: Moment): boolean {
  return (x[0] - y[0] || x[1] - y[1] || x[2] - y[2]) > 0;
}

/** Lets the value stand unless a later one does. */
export function settle<T>(standing: Standing<T>, name: string, value: T, moment: Moment): boolean {
  const held = standing.get(name);
  if (held && !isLater(moment, held.slice(1) as Moment)) return false;
  standing.set(name, [value, ...moment]);
  return true;
}

function noCounts(): Counts {
  const none = (): Counts['feedback']['votes'] => ({ joined: 0, waiting: 0, expired: 0 });
  return {
    records: { accepted: 0, duplicate: 0, rejected: 0 },
    rejections: new Map(),
    feedback: { votes: none(), opinions: none(), lateScores: none() },
    gaps: [],
    scores: [],
    judges: [],
    watermark: 0,
    slots: 0,
    leases: 0,
    arrivals: 0,
    changes: 0,
    offsets: new Map(),
  };
}

/** The store, its counts and the open batch's lease: what all parts of the ledger write to. */
export class Books {
  readonly context: Context;
  readonly store: Store;
  readonly counts: Counts;
  lease: Lease;
  #latest = 0;

  constructor(context: Context, store: Store) {
    this.context = context;
    this.store = store;
    this.counts = store.read('counts', noCounts());
    this.lease = this.#newLease();
  }

  /** Notes a key for removal once ids of this batch's age are forgotten. */
  keep(table: KeptTable, key: string): void {
    this.lease.kept[table].push(key);
  }

  see(time: number): void {
    // One record dated far ahead must not make everything else look old.
    const believed = this.context.replay ? time : Math.min(time, this.context.now());
    this.#latest = Math.max(this.#latest, believed);
    this.counts.watermark = Math.max(this.counts.watermark, believed);
  }

  slotOf(id: string): number | undefined {
    return this.store.ids.get(keyOf('record', id))?.[3];
  }

  find(id: string): StoredRecord | undefined {
    const slot = this.slotOf(id);
    return slot === undefined ? undefined : this.store.records.get(slot);
  }

  replace(record: StoredRecord): void {
    this.store.records.put(this.slotOf(record.id) as number, record);
  }

  isDeleted(id: string): boolean {
    return this.store.durable.has(keyOf('deleted', id));
  }

  standing<T>(key: string): Standing<T> {
    return (this.store.standing.get(key) as Standing<T> | undefined) ?? new Map();
  }

  putStanding(key: string, standing: Standing<unknown>): void {
    if (!this.store.standing.has(key)) this.keep('standing', key);
    this.store.standing.put(key, standing);
  }

  /** Whether this is the first time that the position is turned away, as a duplicate or a rejection. */
  firstRefusal({ origin, sequence }: Position): boolean {
    const key = keyOf('refused', hash32(origin), sequence);
    if (this.store.ids.has(key)) return false;
    this.store.ids.put(key, ['', 0, 0, 0]);
    this.keep('ids', key);
    return true;
  }

  countRejection({ code }: RejectedRow): void {
    const { records, rejections } = this.counts;
    records.rejected += 1;
    rejections.set(code, (rejections.get(code) ?? 0) + 1);
  }

  /** Ends a transaction. A replay's store is thrown away, so nothing in it needs to expire or resume. */
  save(): void {
    const { lease, counts, store } = this;
    if (!this.context.replay) {
      if (Object.values(lease.kept).some((keys) => keys.length > 0)) {
        lease.arrived = this.context.now();
        lease.slots[1] = counts.slots;
        store.leases.put([this.#latest, counts.leases++], lease);
      }
      store.meta.put('counts', counts);
    }
    this.lease = this.#newLease();
    this.#latest = 0;
  }

  #newLease(): Lease {
    const kept = { ids: [], ballots: [], standing: [], links: [], rated: [] };
    return { arrived: 0, slots: [this.counts.slots, this.counts.slots], pending: [], kept };
  }
}
