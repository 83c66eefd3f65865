import { PlumblineError } from '../../../schemas/errors/index.ts';
import type { Opinion, Vote } from '../../../schemas/evidence.ts';
import type { Choice, FeedbackRow, MetricId } from '../../../schemas/rows.ts';
import {
  codecsFor,
  type Generations,
  object,
  plain,
  STORE_FORMAT,
  type StoredRecord,
  signatureOf,
  utf8,
} from './codecs.ts';
import { Database, type Table } from './database.ts';

/** When something was said: its time, then its position. */
export type Moment = [time: number, sequence: number, origin: number];

/** Per name, the value that stands and when it was given. */
export type Standing<T> = Map<string, [value: T, ...Moment]>;

export interface Ballot {
  /** With the outputs' ids in sorted order. */
  choice: Choice;
  swapped: boolean;
  targeted: boolean;
  moment: Moment;
  arrival: number;
  prediction: number;
}

/** What one batch wrote, so that it can be removed in its time. */
export interface Lease {
  arrived: number;
  slots: [from: number, to: number];
  /** Feedback that had to wait. */
  pending: string[];
  /** Keys that outlive the records, by table. */
  kept: Record<KeptTable, string[]>;
}

export type KeptTable = 'ids' | 'ballots' | 'standing' | 'links' | 'rated';

function ballotCodec(): { encode(ballot: Ballot): Uint8Array; decode(bytes: Buffer): Ballot } {
  const { encode, decode } = plain<[Choice, boolean, boolean, Moment, number, number]>();
  return {
    encode: (b) => encode([b.choice, b.swapped, b.targeted, b.moment, b.arrival, b.prediction]),
    decode(bytes): Ballot {
      const [choice, swapped, targeted, moment, arrival, prediction] = decode(bytes);
      return { choice, swapped, targeted, moment, arrival, prediction };
    },
  };
}

/** The retrainer's tables. They hold ids and numbers, never a record's text. */
export class Store {
  readonly database: Database;
  readonly generations: Generations;
  /** Counters, tallies and the last analysis, by name. */
  readonly meta: Table<string, unknown>;
  /** The first delivery of each record and feedback id, and each position that was refused. */
  readonly ids: Table<string, [hash: string, origin: number, sequence: number, slot: number]>;
  /** By slot, which rises, so that records are appended whatever their ids look like. */
  readonly records: Table<number, StoredRecord>;
  readonly ballots: Table<string, Ballot>;
  /** Late scores, verdicts, thumbs and ratings. */
  readonly standing: Table<string, Standing<unknown>>;
  /** Both orders of every two outputs that feedback or ratings have compared. */
  readonly links: Table<string, null>;
  /** Per request, its latest rated outputs. */
  readonly rated: Table<string, string[]>;
  /** Feedback whose record has not come; the same by kind and time; and by the id that it waits for. */
  readonly pending: Table<string, FeedbackRow>;
  readonly pendingByTime: Table<[string, number, string], null>;
  readonly awaited: Table<string, null>;
  /** The windows: copies, which outlast their records. */
  readonly votes: Table<string, Vote>;
  readonly opinions: Table<string, Opinion>;
  /** By a batch's latest time; and, once its records are gone, by its arrival. */
  readonly leases: Table<[number, number], Lease>;
  readonly spentLeases: Table<[number, number], Lease>;
  /** Copies of the `state` and `models` topics, and the monitors' own state. */
  readonly durable: Table<string, string>;
  readonly models: Table<string, string>;
  readonly monitors: Table<string, string>;

  constructor(folder: string, metrics: readonly MetricId[], durable: boolean) {
    const database = new Database(folder, durable);
    this.database = database;
    this.meta = database.table('meta', object());
    const format = this.read('format', STORE_FORMAT);
    if (format > STORE_FORMAT) {
      throw new PlumblineError(
        'newer-format',
        `The store has format ${format}; this release reads ${STORE_FORMAT}.`,
      );
    }
    const all = this.read<string[][]>('generations', []);
    const signatures = metrics.map(signatureOf);
    const known = all.findIndex((generation) => generation.join() === signatures.join());
    this.generations = { all, current: known < 0 ? all.push(signatures) - 1 : known };
    const codecs = codecsFor(this.generations);
    this.ids = database.table('ids', plain());
    this.records = database.table('records', codecs.record);
    this.ballots = database.table('ballots', ballotCodec());
    this.standing = database.table('standing', plain());
    this.links = database.table('links', plain());
    this.rated = database.table('rated', plain());
    this.pending = database.table('pending', object());
    this.pendingByTime = database.table('pendingByTime', plain());
    this.awaited = database.table('awaited', plain());
    this.votes = database.table('votes', codecs.vote);
    this.opinions = database.table('opinions', codecs.opinion);
    this.leases = database.table('leases', object());
    this.spentLeases = database.table('spentLeases', object());
    this.durable = database.table('durable', utf8);
    this.models = database.table('models', utf8);
    this.monitors = database.table('monitors', utf8);
  }

  read<T>(name: string, fallback: T): T {
    return (this.meta.get(name) as T | undefined) ?? fallback;
  }

  /** Must precede any other write. */
  stamp(): void {
    this.meta.put('format', STORE_FORMAT);
    this.meta.put('generations', this.generations.all);
  }
}
