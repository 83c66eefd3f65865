import type { Signal } from '../../schemas/summary/alerts.ts';
import { type Bins, binOf } from './difficulty.ts';
import type { Moment } from './moment.ts';
import type { Shelf, Shelves } from './shelves.ts';
import { addObservation, addTally, BIN_SUMS, BIN_WEIGHTS, COUNT, FIELDS, type Tally } from './tally.ts';

/** The longest window: enough to see a drop of three points. */
export const LONGEST_WINDOW = 16_384;
/** A baseline stops growing here, so that even the slowest slide leaves it behind. */
const FULL_BASELINE = 20_000;
/** Two buckets merge once they are at most this part of what lies on either side of them. */
const RESOLUTION = 1 / 3;

/** Says which monitors a track holds. `group` is a key of the roster. */
export interface TrackId {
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
  /** The observations entered when it fired, and when its estimates were last renewed. */
  firedAt: number;
  renewedAt: number;
}

export interface Monitor {
  /** Names the metric and its version. Under another version the monitor starts afresh. */
  version: string;
  /** The baseline's part that no bucket holds any more. */
  base: Tally;
  bins: Bins;
  /** −1 while it agrees less often than chance, which makes its agreements the telling cases. */
  side: number;
  alarm: Alarm | null;
}

/** A case that went against a monitor, and how strongly. */
export interface Telling {
  strength: number;
  ids: readonly string[];
}

/** A run of consecutive observations. */
export interface Bucket {
  track: string;
  from: number;
  count: number;
  start: Moment;
  /** The latest time among the observations' own. */
  latest: number;
  /** A tally for each monitor, end to end. */
  sums: Float64Array;
  telling: (Telling | null)[];
}

interface TrackState {
  id: TrackId;
  order: number;
  monitors: Monitor[];
  /** After a lost store, the observations that the baseline already holds and that may come again. */
  known: { count: number; latest: number; skipped: number };
}

export interface TrackShelves {
  states: Shelf<TrackState>;
  baselines: Shelf<TrackState>;
  buckets: Shelf<Bucket>;
}

export function openTrackShelves(shelves: Shelves): TrackShelves {
  return {
    states: shelves.shelf('local', 'track'),
    baselines: shelves.shelf('durable', 'baseline'),
    buckets: shelves.shelf('local', 'bucket', ({ from }) => from),
  };
}

export function trackKey({ signal, segment, system, group }: TrackId): string {
  return JSON.stringify([signal, segment, system, group]);
}

function newMonitor(version: string): Monitor {
  return { version, base: new Float64Array(FIELDS), bins: { sample: [], cuts: [] }, side: 1, alarm: null };
}

/**
 * The history of monitors that observe together, in buckets that grow with their distance from both ends.
 * Each boundary is a place where a change may have begun, and there are only logarithmically many.
 */
export class Track {
  readonly key: string;
  readonly id: TrackId;
  readonly monitors: readonly Monitor[];
  /** Oldest first. The last one is still filling. */
  readonly buckets: Bucket[];
  readonly #shelves: TrackShelves;
  readonly #state: TrackState;
  readonly #stride: number;
  #open!: Bucket;
  #openKey = '';

  constructor(id: TrackId, versions: readonly string[], stride: number, shelves: TrackShelves) {
    this.key = trackKey(id);
    this.id = id;
    this.#shelves = shelves;
    this.#stride = stride;
    const saved =
      shelves.states.entries.get(this.key) ?? structuredClone(shelves.baselines.entries.get(this.key));
    const known = { count: 0, latest: 0, skipped: 0 };
    this.#state = saved ?? { id, order: shelves.states.entries.size, monitors: [], known };
    this.buckets = [...shelves.buckets.entries.values()].filter(({ track }) => track === this.key);
    this.#adopt(versions);
    this.monitors = this.#state.monitors;
    if (this.buckets.length > 0) this.#fill(this.buckets[this.buckets.length - 1]);
    shelves.states.set(this.key, this.#state);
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
  begin(moment: Moment, time: number): boolean {
    const { known } = this.#state;
    if (known.skipped < known.count && time <= known.latest) {
      known.skipped++;
      this.#shelves.states.touch(this.key);
      return false;
    }
    if (this.buckets.length === 0 || this.#open.count >= this.#stride) this.#addBucket(moment);
    this.#open.count++;
    this.#open.latest = Math.max(this.#open.latest, time);
    this.#shelves.buckets.touch(this.#openKey);
    return true;
  }

  observe(column: number, value: number, requests: number): void {
    addObservation(this.#open.sums, column * FIELDS, value, requests);
  }

  /** Files one of the observation's votes under how far apart the metric put its texts. */
  file(column: number, spread: number, agreement: number, weight: number): void {
    const bin = binOf(this.monitors[column].bins, spread);
    if (bin >= 0) {
      this.#open.sums[column * FIELDS + BIN_WEIGHTS + bin] += weight;
      this.#open.sums[column * FIELDS + BIN_SUMS + bin] += weight * agreement;
    } else if (spread > 0) this.#shelves.states.touch(this.key);
  }

  /** `lead` is how far the metric put the preferred text ahead. Each bucket keeps its most telling case. */
  offer(column: number, lead: number, ids: readonly string[]): void {
    const strength = -lead * this.monitors[column].side;
    if (strength > (this.#open.telling[column]?.strength ?? 0))
      this.#open.telling[column] = { strength, ids };
  }

  /** Ends an observation, and says whether a scan is due. */
  end(): boolean {
    if (this.#open.count < this.#stride) return false;
    const strides = this.entered / this.#stride;
    const doubled = strides >= 2 && Number.isInteger(Math.log2(strides));
    if (doubled && this.entered < 4 * FULL_BASELINE) this.secure();
    this.#shelves.states.touch(this.key);
    return true;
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
      bucket.sums.fill(0, column * FIELDS, (column + 1) * FIELDS);
      bucket.telling[column] = null;
      this.#shelves.buckets.touch(this.#keyOf(bucket));
    }
  }

  /** Writes the baselines and alarms where they outlive the store. */
  secure(): void {
    const latest = Math.max(this.#state.known.latest, ...this.buckets.map((bucket) => bucket.latest));
    const monitors = this.monitors.map((monitor, column): Monitor => {
      const base = monitor.alarm?.before ?? this.baseline(column);
      const bins = { sample: [], cuts: monitor.bins.cuts };
      return { ...monitor, base, bins, alarm: monitor.alarm && { ...monitor.alarm } };
    });
    const known = { count: this.entered, latest, skipped: 0 };
    this.#shelves.baselines.set(this.key, { ...this.#state, monitors, known });
    this.#shelves.states.touch(this.key);
  }

  forget(recordId: string): void {
    for (const bucket of this.buckets) {
      if (!bucket.telling.some((telling) => telling?.ids.includes(recordId))) continue;
      bucket.telling = bucket.telling.map((telling) => (telling?.ids.includes(recordId) ? null : telling));
      this.#shelves.buckets.touch(this.#keyOf(bucket));
    }
  }

  #keyOf({ from }: Bucket): string {
    return `${this.key}/${from}`;
  }

  #fill(bucket: Bucket): void {
    this.#open = bucket;
    this.#openKey = this.#keyOf(bucket);
  }

  #sum(into: Tally, column: number, from: number, to: number): Tally {
    for (let b = from; b < to; b++) addTally(into, 0, this.buckets[b].sums, column * FIELDS);
    return into;
  }

  /** Keeps the monitors whose versions are still in use, in the order of today's columns. */
  #adopt(versions: readonly string[]): void {
    const saved = this.#state.monitors;
    const sources = versions.map((version) => saved.findIndex((monitor) => monitor.version === version));
    if (saved.length === sources.length && sources.every((source, column) => source === column)) return;
    this.#state.monitors = sources.map((source, column) => saved[source] ?? newMonitor(versions[column]));
    for (const bucket of this.buckets) {
      const sums = new Float64Array(versions.length * FIELDS);
      sources.forEach((source, column) => {
        if (source >= 0) addTally(sums, column * FIELDS, bucket.sums, source * FIELDS);
      });
      Object.assign(bucket, { sums, telling: sources.map((source) => bucket.telling[source] ?? null) });
      this.#shelves.buckets.touch(this.#keyOf(bucket));
    }
  }

  #addBucket(start: Moment): void {
    const from = this.entered;
    this.#merge(from);
    while (this.buckets.length > 1 && from - this.buckets[1].from >= LONGEST_WINDOW) this.#retireOldest();
    const sums = new Float64Array(this.monitors.length * FIELDS);
    const telling = this.monitors.map(() => null);
    this.#fill({ track: this.key, from, count: 0, start, latest: 0, sums, telling });
    this.buckets.push(this.#open);
    this.#shelves.buckets.set(this.#openKey, this.#open);
  }

  #merge(entered: number): void {
    for (let b = this.buckets.length - 2; b >= 0; b--) {
      const [older, newer] = [this.buckets[b], this.buckets[b + 1]];
      const count = older.count + newer.count;
      if (count > RESOLUTION * Math.min(older.from, entered - older.from - count)) continue;
      older.count = count;
      older.latest = Math.max(older.latest, newer.latest);
      for (let i = 0; i < older.sums.length; i++) older.sums[i] += newer.sums[i];
      newer.telling.forEach((telling, column) => {
        if (telling && telling.strength > (older.telling[column]?.strength ?? 0))
          older.telling[column] = telling;
      });
      this.buckets.splice(b + 1, 1);
      this.#shelves.buckets.delete(this.#keyOf(newer));
      this.#shelves.buckets.touch(this.#keyOf(older));
    }
  }

  #retireOldest(): void {
    const [oldest] = this.buckets.splice(0, 1);
    this.monitors.forEach(({ base, alarm }, column) => {
      if (!alarm && base[COUNT] < FULL_BASELINE) addTally(base, 0, oldest.sums, column * FIELDS);
    });
    this.#shelves.buckets.delete(this.#keyOf(oldest));
    this.#shelves.states.touch(this.key);
  }
}
