import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RecordBatch } from 'apache-arrow';
import { openClean } from '../operators/clean/clean.ts';
import type { Payload } from '../operators/clean/payload.ts';
import type { Batches, Context, Operator } from '../operators/operator.ts';
import { number, struct, text } from '../schemas/arrow/columns.ts';
import { rawLayout, rejectedLayout } from '../schemas/arrow/layouts.ts';
import { PlumblineError } from '../schemas/errors/index.ts';
import type { RawRow } from '../schemas/rows.ts';
import type { Meter } from './meter.ts';

export type Incoming = Payload & { line: number };
export type Kind = 'record' | 'feedback';

/** The answer to a POST: read = accepted + duplicate + rejected. */
export interface Receipt {
  read: number;
  accepted: number;
  duplicate: number;
  rejected: number;
  rejections: { line: number; code: string; reason: string }[];
}

/** What clean made of one batch of records, whose last sequence is `end` - 1. */
export interface Wave {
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
  /** The content hash that an id is known by, if it is. */
  hashOf(id: string, kind: Kind): string | undefined;
  /** Resolves once the waves would survive a crash. */
  append(waves: Wave[]): Promise<void>;
}

interface Submission {
  records: readonly Incoming[];
  received: number;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

interface Identity {
  id: string;
  hash: string;
  line: number;
  sequence: number;
}

const identity = struct<Identity>({ id: text, hash: text, line: number, sequence: number });

/** Reads the ids of a wave, and leaves its texts undecoded. */
export function identitiesIn({ cleaned, feedback }: Batches): (Identity & { kind: Kind })[] {
  const read = (batch: RecordBatch | undefined, kind: Kind): (Identity & { kind: Kind })[] =>
    batch ? identity.decode(batch.data).map((row) => ({ ...row, kind })) : [];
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
  readonly #clean: Operator;
  /** Keeps the ids that we give out apart from those of any other run, and from users' own. */
  readonly #run = randomBytes(6).toString('hex');
  readonly #pending = { records: 0, bytes: 0 };
  #queue: Submission[] = [];
  #sequence: number;
  #writing: Promise<void> = Promise.resolve();

  constructor(context: Context, sink: Sink, meter: Meter) {
    this.#context = context;
    this.#sink = sink;
    this.#meter = meter;
    this.#clean = openClean(context);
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

  async close(): Promise<void> {
    await this.#writing;
    await this.#clean.close();
  }

  async #writeQueue(): Promise<void> {
    await nextTurn();
    const submissions = this.#queue;
    this.#queue = [];
    try {
      const start = this.#sequence;
      const waves = await this.#cleanAll(submissions);
      const receipts = this.#receipts(submissions, waves, start);
      if (waves.length > 0) await this.#sink.append(waves);
      for (const [i, { resolve }] of submissions.entries()) resolve(receipts[i]);
    } catch (error) {
      for (const { reject } of submissions) reject(error);
    }
  }

  async #cleanAll(submissions: readonly Submission[]): Promise<Wave[]> {
    const { batch } = this.#context.config;
    const waves: Wave[] = [];
    let rows: RawRow[] = [];
    let bytes = 0;
    const closeWave = async (): Promise<void> => {
      const input = { records: rawLayout.batch(rows) };
      const batches = await this.#meter.measure(input, () => this.#clean.process(input));
      waves.push({ batches, records: rows.length, end: this.#sequence });
      [rows, bytes] = [[], 0];
    };
    for (const { records, received } of submissions) {
      for (const { json, fault, line } of records) {
        const sequence = this.#sequence++;
        const positionId = `http-${this.#run}-${sequence}`;
        rows.push({ json, fault, line, origin: this.#sink.origin, sequence, positionId, received });
        bytes += json.length;
        if (rows.length < batch.rows && bytes < batch.bytes) continue;
        await closeWave();
        // A large body must not hold up a scrape.
        await nextTurn();
      }
    }
    if (rows.length > 0) await closeWave();
    return waves;
  }

  /** Only a forecast for the client: every row goes on, so that the store alone does the counting. */
  #receipts(submissions: readonly Submission[], waves: readonly Wave[], start: number): Receipt[] {
    const receipts = submissions.map(({ records }): Receipt => {
      return { read: records.length, accepted: 0, duplicate: 0, rejected: 0, rejections: [] };
    });
    const owners = receipts.flatMap((receipt) => new Array<Receipt>(receipt.read).fill(receipt));
    const reject = (sequence: number, line: number, code: string, reason: string): void => {
      const receipt = owners[sequence - start];
      receipt.rejected = receipt.rejections.push({ line, code, reason });
    };
    const seen = new Map<string, string>();
    for (const { batches } of waves) {
      for (const { sequence, line, code, reason } of rejectedLayout.rows(batches.rejected))
        reject(sequence, line, code, reason);
      for (const { id, kind, hash, line, sequence } of identitiesIn(batches)) {
        const known = seen.get(`${kind} ${id}`) ?? this.#sink.hashOf(id, kind);
        if (known === undefined) {
          seen.set(`${kind} ${id}`, hash);
          owners[sequence - start].accepted++;
        } else if (known === hash) owners[sequence - start].duplicate++;
        else reject(sequence, line, 'id-conflict', 'An earlier record has this id and other content.');
      }
    }
    for (const { rejections } of receipts) rejections.sort((x, y) => x.line - y.line);
    return receipts;
  }
}
