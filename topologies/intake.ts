import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RecordBatch } from 'apache-arrow';
import { keyOf } from '../lib/state/table.ts';
import type { Payload } from '../operators/clean/payload.ts';
import type { Context, IdKey } from '../operators/operator.ts';
import { feedbackLayout, rawLayout, rejectedLayout } from '../schemas/arrow/layouts.ts';
import { PlumblineError } from '../schemas/errors/index.ts';
import type { RawRow, Traced } from '../schemas/rows.ts';
import type { Batches } from '../schemas/topics.ts';
import type { Meter } from './meter.ts';

export type Incoming = Payload & { line: number; traced?: Traced };

/** The answer to a POST: read = accepted + duplicate + rejected. */
export interface Receipt {
  read: number;
  accepted: number;
  duplicate: number;
  rejected: number;
  rejections: { line: number; code: string; reason: string }[];
}

/** What the first node made of one batch of records, whose last sequence is `end` - 1. */
export interface CleanedBatch {
  batches: Batches;
  records: number;
  end: number;
}

/** Where cleaned records are safe: the inbox, or Kafka. */
export interface Sink {
  readonly origin: string;
  /** Higher than any that this origin has used. */
  readonly firstSequence: number;
  /** Accepted and not processed yet, as far as that burdens this process. */
  readonly backlog: { records: number; bytes: number };
  /** The content hash of each id that is known. */
  hashes(keys: readonly IdKey[]): Promise<(string | undefined)[]>;
  /** Resolves once the parts would survive a crash. */
  append(parts: CleanedBatch[]): Promise<void>;
}

interface Source {
  process(input: Batches): Promise<Batches>;
}

interface Submission {
  records: readonly Incoming[];
  received: number;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

interface Identity {
  key: IdKey;
  hash: string;
  traced: Traced | null;
  line: number;
  sequence: number;
}

/** Reads the ids of records and feedback, and leaves the texts undecoded. */
export function identitiesIn({ cleaned, feedback }: Batches): Identity[] {
  const read = (batch: RecordBatch | undefined, kind: string): Identity[] =>
    feedbackLayout
      .select(batch, 'id', 'hash', 'traced', 'line', 'sequence')
      .map(({ id, ...rest }) => ({ key: keyOf(kind, id), ...rest }));
  return [...read(cleaned, 'record'), ...read(feedback, 'feedback')];
}

function sizeOf(records: readonly Incoming[]): number {
  return records.reduce((bytes, { json }) => bytes + json.length, 0);
}

/** Cleans what is posted, and answers once it is durable. Bodies that arrive together share one write. */
export class Intake {
  readonly #context: Context;
  readonly #sink: Sink;
  readonly #meter: Meter;
  readonly #source: Source;
  /** Keeps the ids that we give out apart from those of any other run, and from users' own. */
  readonly #run = randomBytes(6).toString('hex');
  readonly #pending = { records: 0, bytes: 0 };
  #queue: Submission[] = [];
  #sequence: number;
  #writing: Promise<void> = Promise.resolve();

  constructor(context: Context, source: Source, sink: Sink, meter: Meter) {
    this.#context = context;
    this.#sink = sink;
    this.#meter = meter;
    this.#source = source;
    this.#sequence = sink.firstSequence;
  }

  /** Throws `overloaded` while the backlog is full. A body that finds any room at all is taken whole. */
  checkRoom(): void {
    const { backlog, backlogBytes } = this.#context.config.serve;
    const records = this.#pending.records + this.#sink.backlog.records;
    if (records >= backlog || this.#pending.bytes + this.#sink.backlog.bytes >= backlogBytes) {
      const limit = records >= backlog ? 'serve.backlog' : 'serve.backlogBytes';
      throw new PlumblineError('overloaded', `${records} records wait to be processed (${limit}).`);
    }
  }

  async submit(records: readonly Incoming[]): Promise<Receipt> {
    this.checkRoom();
    const bytes = sizeOf(records);
    this.#pending.records += records.length;
    this.#pending.bytes += bytes;
    try {
      return await new Promise<Receipt>((resolve, reject) => {
        const first = this.#queue.push({ records, received: this.#context.now(), resolve, reject }) === 1;
        if (first) this.#writing = this.#writing.then(() => this.#writeQueue());
      });
    } finally {
      this.#pending.records -= records.length;
      this.#pending.bytes -= bytes;
    }
  }

  close(): Promise<void> {
    return this.#writing;
  }

  async #writeQueue(): Promise<void> {
    await nextTurn();
    const submissions = this.#queue;
    this.#queue = [];
    try {
      const start = this.#sequence;
      const parts = await this.#cleanAll(submissions);
      const receipts = await this.#receipts(submissions, parts, start);
      if (parts.length > 0) await this.#sink.append(parts);
      for (const [i, { resolve }] of submissions.entries()) resolve(receipts[i]);
    } catch (error) {
      for (const { reject } of submissions) reject(error);
    }
  }

  async #cleanAll(submissions: readonly Submission[]): Promise<CleanedBatch[]> {
    const { batch } = this.#context.config;
    const parts: CleanedBatch[] = [];
    let rows: RawRow[] = [];
    let bytes = 0;
    const closeBatch = async (): Promise<void> => {
      const input = { records: rawLayout.batch(rows) };
      const batches = await this.#meter.measure(input, () => this.#source.process(input));
      parts.push({ batches, records: rows.length, end: this.#sequence });
      [rows, bytes] = [[], 0];
    };
    for (const { records, received } of submissions) {
      for (const { json, fault, line, traced = null } of records) {
        const sequence = this.#sequence++;
        const positionId = `http-${this.#run}-${sequence}`;
        rows.push({ json, fault, line, origin: this.#sink.origin, sequence, positionId, received, traced });
        bytes += json.length;
        if (rows.length < batch.rows && bytes < batch.bytes) continue;
        await closeBatch();
        // A large body must not hold up a scrape.
        await nextTurn();
      }
    }
    if (rows.length > 0) await closeBatch();
    return parts;
  }

  /** These only inform the client: every row goes on, and the store does the counting. */
  async #receipts(
    submissions: readonly Submission[],
    parts: readonly CleanedBatch[],
    start: number,
  ): Promise<Receipt[]> {
    const receipts = submissions.map(({ records }): Receipt => {
      return { read: records.length, accepted: 0, duplicate: 0, rejected: 0, rejections: [] };
    });
    const owners = receipts.flatMap((receipt) => new Array<Receipt>(receipt.read).fill(receipt));
    const reject = (sequence: number, line: number, code: string, reason: string): void => {
      const receipt = owners[sequence - start];
      receipt.rejected = receipt.rejections.push({ line, code, reason });
    };
    for (const { sequence, line, code, reason } of parts.flatMap(({ batches }) =>
      rejectedLayout.rows(batches.rejected),
    ))
      reject(sequence, line, code, reason);
    const identities = parts.flatMap(({ batches }) => identitiesIn(batches));
    const stored = await this.#sink.hashes(identities.map(({ key }) => key));
    const seen = new Map<IdKey, string>();
    for (const [i, { key, hash, traced, line, sequence }] of identities.entries()) {
      const known = stored[i] ?? seen.get(key);
      if (known === undefined) {
        seen.set(key, hash);
        owners[sequence - start].accepted++;
      } else if (known === hash || known === traced?.formerHash) owners[sequence - start].duplicate++;
      else reject(sequence, line, 'id-conflict', 'An earlier record has this id and other content.');
    }
    for (const { rejections } of receipts) rejections.sort((x, y) => x.line - y.line);
    return receipts;
  }
}
