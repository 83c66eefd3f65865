import { createHash } from 'node:crypto';
import type { Signal } from '../../schemas/summary/alerts.ts';
import type { CachedTable } from '../state/cached-table.ts';
import type { Tables } from '../state/state-store.ts';
import { type Bucket, clearColumn, keepStronger, mergeInto, newBucket, rearrange } from './bucket.ts';
import { type Bins, binOf } from './difficulty.ts';
import type { StreamPosition } from './stream-position.ts';
import { addObservation, addTally, BIN_SUMS, BIN_WEIGHTS, COUNT, FIELDS, type Tally } from './tally.ts';

/** The longest window: enough to see a drop of three points. */
export const LONGEST_WINDOW = 16_384;
/** A baseline stops growing here, so that even the slowest slide leaves it behind. */
const FULL_BASELINE = 20_000;
/** Two buckets merge once they are at most this part of what lies on either side of them. */
const RESOLUTION = 1 / 3;

/** Says which monitors a history holds. `group` names the metrics whose values arrive together. */
export interface HistoryId {
  signal: Signal;
  segment: string;
  system: string | null;
  group: string;
}

export interface Alarm {
  incident: string;
  /** 1 for a fall; −1 for a rise towards chance from below. */
  side: number;
  before: Tally;
  after: Tally;
  evidence: number;
  /** The observations entered when the change began, when it fired, and when its estimates were last renewed. */
  beganAt: number;
  firedAt: number;
  renewedAt: number;
}

export interface Detector {
  /** Names the metric and its version. Under another version the monitor starts afresh. */
  version: string;
  /** The baseline's part that no bucket holds any more. */
  base: Tally;
  bins: Bins;
  /** −1 while it agrees less often than chance, which makes its agreements the examples to show. */
  side: number;
  alarm: Alarm | null;
}

interface HistoryState {
  id: HistoryId;
  order: number;
  monitors: Detector[];
  /** After a lost store, the observations that the baseline already holds and that may come again. */
  known: { count: number; latest: number; skipped: number };
}

export interface HistoryTables {
  states: CachedTable<HistoryState>;
  baselines: CachedTable<HistoryState>;
  buckets: CachedTable<Bucket>;
}

export function openHistoryTables(tables: Tables): HistoryTables {
  return {
    states: tables.cachedTable('monitor/history'),
    baselines: tables.cachedTable('monitor/baseline', { changelog: 'state' }),
    buckets: tables.cachedTable('monitor/bucket', { order: ({ from }) => from }),
  };
}

/** Short and free of users' names, which may be of any length and hold any character. */
function historyKey({ signal, segment, system, group }: HistoryId): string {
  return createHash('sha256')
    .update(JSON.stringify([signal, segment, system, group]))
    .digest('base64url')
    .slice(0, 16);
}

export function discardHistory(id: HistoryId, { states, baselines, buckets }: HistoryTables): void {
  const key = historyKey(id);
  states.delete(key);
  baselines.delete(key);
  for (const [bucketKey, { history }] of buckets.entries) if (history === key) buckets.delete(bucketKey);
}

function newDetector(version: string): Detector {
  return { version, base: new Float64Array(FIELDS), bins: { sample: [], cuts: [] }, side: 1, alarm: null };
}

/**
 * The history of monitors that observe together, in buckets that grow with their distance from both ends.
 * Each boundary is a place where a change may have begun, and there are only logarithmically many.
 */
export class History {
  readonly key: string;
  readonly id: HistoryId;
  readonly monitors: readonly Detector[];
  /** Oldest first. The last one is still filling. */
  readonly buckets: Bucket[];
  readonly #tables: HistoryTables;
  readonly #state: HistoryState;
  readonly #stride: number;

  constructor(id: HistoryId, versions: readonly string[], stride: number, tables: HistoryTables) {
    this.key = historyKey(id);
    this.id = id;
    this.#tables = tables;
    this.#stride = stride;
    const saved =
      tables.states.entries.get(this.key) ?? structuredClone(tables.baselines.entries.get(this.key));
    const known = { count: 0, latest: 0, skipped: 0 };
    this.#state = saved ?? { id, order: tables.states.entries.size, monitors: [], known };
    this.buckets = [...tables.buckets.entries.values()].filter(({ history }) => history === this.key);
    this.#matchVersions(versions);
    this.monitors = this.#state.monitors;
    tables.states.set(this.key, this.#state);
  }

  get entered(): number {
    return this.buckets.length > 0 ? this.#open.from + this.#open.count : this.#state.known.count;
  }

  /** Milliseconds per observation; 0 where records have no times. */
  get pace(): number {
    const timed = this.buckets.find(({ start }) => start.time > 0);
    if (!timed || timed === this.#open) return 0;
    return (this.#open.start.time - timed.start.time) / (this.#open.from - timed.from);
  }

  /** Starts an observation. False if the baseline has it already. */
  begin(position: StreamPosition, ownTime: number): boolean {
    const time = Math.min(ownTime, position.time);
    const { known } = this.#state;
    if (known.skipped < known.count && time <= known.latest) {
      known.skipped++;
      this.#tables.states.touch(this.key);
      return false;
    }
    if (this.buckets.length === 0 || this.#open.count >= this.#stride) this.#addBucket(position);
    this.#open.count++;
    this.#open.latest = Math.max(this.#open.latest, time);
    this.#tables.buckets.touch(this.#keyOf(this.#open));
    return true;
  }

  observe(column: number, value: number, requests: number): void {
    addObservation(this.#open.sums, column * FIELDS, value, requests);
  }

  /**
   * Observes each monitor's mean agreement with one request's votes, whose values from `offset` on are leads.
   * This is the hot loop, and agreement is a coin toss to a branch predictor, so it is counted by arithmetic.
   */
  observeVotes(items: readonly { values: number[]; about: readonly string[] }[], offset: number): void {
    const { sums } = this.#open;
    for (let column = 0, at = 0; column < this.monitors.length; column++, at += FIELDS) {
      let votes = 0;
      for (let i = 0; i < items.length; i++) votes += +!Number.isNaN(items[i].values[offset + column]);
      if (votes === 0) continue;
      const weight = 1 / votes;
      let mean = 0;
      for (let i = 0; i < items.length; i++) {
        const lead = items[i].values[offset + column];
        if (Number.isNaN(lead)) continue;
        const agreement = (weight * (+(lead > 0) + +(lead >= 0))) / 2;
        const bin = binOf(this.monitors[column].bins, Math.abs(lead));
        mean += agreement;
        if (bin >= 0) {
          sums[at + BIN_WEIGHTS + bin] += weight;
          sums[at + BIN_SUMS + bin] += agreement;
        } else if (lead !== 0) this.#tables.states.touch(this.key);
        this.offerExample(column, lead, items[i].about);
      }
      addObservation(sums, at, Math.min(1, mean), 1);
    }
  }

  /** `lead` is how far the metric put the preferred text ahead. Each bucket keeps its strongest example. */
  offerExample(column: number, lead: number, ids: readonly string[]): void {
    keepStronger(this.#open, column, -lead * this.monitors[column].side, ids);
  }

  get isScanDue(): boolean {
    return this.#open.count >= this.#stride;
  }

  /** After a scan. Each time the history has doubled, notes each baseline's side of chance and makes a checkpoint. */
  checkpointIfDoubled(sideOf: (baseline: Tally) => number): void {
    const strides = this.entered / this.#stride;
    if (strides < 2 || !Number.isInteger(Math.log2(strides))) return;
    this.monitors.forEach((monitor, column) => {
      monitor.side = monitor.alarm?.side ?? (sideOf(this.baseline(column)) || 1);
    });
    this.checkpoint();
  }

  /** The buckets from `split` on. */
  window(column: number, split: number): Tally {
    return this.#sum(new Float64Array(FIELDS), column, split, this.buckets.length);
  }

  /** Everything before the bucket `split`. */
  baseline(column: number, split: number = this.buckets.length): Tally {
    return this.#sum(this.monitors[column].base.slice(), column, 0, split);
  }

  /** Ends any alarm, and starts again from `base` and the observations from `keepFrom` on. */
  restart(column: number, base: Tally = new Float64Array(FIELDS), keepFrom: number = this.entered): void {
    Object.assign(this.monitors[column], { base: base.slice(), alarm: null });
    for (const bucket of this.buckets.filter(({ from }) => from < keepFrom)) {
      clearColumn(bucket, column);
      this.#tables.buckets.touch(this.#keyOf(bucket));
    }
  }

  /** Writes the baselines and alarms where they outlive the store. */
  checkpoint(): void {
    const latest = Math.max(this.#state.known.latest, ...this.buckets.map((bucket) => bucket.latest));
    const monitors = this.monitors.map((monitor, column): Detector => {
      const base = monitor.alarm?.before ?? this.baseline(column);
      const bins = { sample: [], cuts: monitor.bins.cuts };
      return { ...monitor, base, bins, alarm: monitor.alarm && { ...monitor.alarm } };
    });
    const known = { count: this.entered, latest, skipped: 0 };
    this.#tables.baselines.set(this.key, { ...this.#state, monitors, known });
    this.#tables.states.touch(this.key);
  }

  forget(recordId: string): void {
    for (const bucket of this.buckets) {
      if (!bucket.examples.some((ids) => ids?.includes(recordId))) continue;
      bucket.examples = bucket.examples.map((ids) => (ids?.includes(recordId) ? null : ids));
      this.#tables.buckets.touch(this.#keyOf(bucket));
    }
  }

  #keyOf({ from }: Bucket): string {
    return `${this.key}/${from}`;
  }

  get #open(): Bucket {
    return this.buckets[this.buckets.length - 1];
  }

  #sum(into: Tally, column: number, from: number, to: number): Tally {
    for (let b = from; b < to; b++) addTally(into, 0, this.buckets[b].sums, column * FIELDS);
    return into;
  }

  /** Keeps the monitors whose versions are still in use, in the order of today's columns. */
  #matchVersions(versions: readonly string[]): void {
    const saved = this.#state.monitors;
    const sources = versions.map((version) => saved.findIndex((monitor) => monitor.version === version));
    if (saved.length === sources.length && sources.every((source, column) => source === column)) return;
    this.#state.monitors = sources.map((source, column) => saved[source] ?? newDetector(versions[column]));
    for (const bucket of this.buckets) {
      rearrange(bucket, sources);
      this.#tables.buckets.touch(this.#keyOf(bucket));
    }
  }

  #addBucket(start: StreamPosition): void {
    const from = this.entered;
    this.#merge(from);
    while (this.buckets.length > 1 && from - this.buckets[1].from >= LONGEST_WINDOW) this.#retireOldest();
    this.buckets.push(newBucket(this.key, from, start, this.monitors.length));
    this.#tables.buckets.set(this.#keyOf(this.#open), this.#open);
  }

  #merge(entered: number): void {
    for (let b = this.buckets.length - 2; b >= 0; b--) {
      const [older, newer] = [this.buckets[b], this.buckets[b + 1]];
      const count = older.count + newer.count;
      if (count > RESOLUTION * Math.min(older.from, entered - older.from - count)) continue;
      if (this.monitors.some(({ alarm }) => alarm?.beganAt === newer.from)) continue;
      mergeInto(older, newer);
      this.buckets.splice(b + 1, 1);
      this.#tables.buckets.delete(this.#keyOf(newer));
      this.#tables.buckets.touch(this.#keyOf(older));
    }
  }

  #retireOldest(): void {
    const [oldest] = this.buckets.splice(0, 1);
    this.monitors.forEach(({ base, alarm }, column) => {
      if (!alarm && base[COUNT] < FULL_BASELINE) addTally(base, 0, oldest.sums, column * FIELDS);
    });
    this.#tables.buckets.delete(this.#keyOf(oldest));
    this.#tables.states.touch(this.key);
  }
}
