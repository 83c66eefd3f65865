import { join } from 'node:path';
import { MAPPED } from '../../../operators/clean/conform.ts';
import { Refusal } from '../../../operators/clean/refusal.ts';
import type { Context } from '../../../operators/operator.ts';
import { PlumblineError } from '../../../schemas/errors/index.ts';
import { NOTICES, type Notice, type NoticeCounts } from '../../../schemas/prometheus/traces.ts';
import type { Incoming, Receipt } from '../../../topologies/intake.ts';
import { tableRow } from '../table-row.ts';
import { Assembler, type Group, MOST_EXPANSION } from './assembler.ts';
import { Spool } from './spool.ts';
import type { Observation } from './wire.ts';

/** What an exporter is told. */
export interface Outcome {
  rejected: number;
  message: string;
}

type Submit = (records: Incoming[]) => Promise<Receipt>;

/** Healthy traces have these, and a source is optional, so they are not worth a warning. */
const ORDINARY: readonly Notice[] = ['not-a-call', 'same-call', 'no-input'];

/** Turns exports into records, and accounts for all that gives none. */
export class Receiver {
  readonly notices: NoticeCounts = {};
  readonly #context: Context;
  readonly #submit: Submit;
  readonly #assembler: Assembler;
  /** On Kafka, a process that takes exports may have no folder. */
  readonly #spool: Spool | undefined;
  /** Groups with a part that no exporter will send again, and those of them that could not be stored yet. */
  readonly #acknowledged = new WeakSet<Group>();
  readonly #unstored: Group[] = [];
  /** Remedies for the next reply. A cause may show only after its own export has been answered. */
  readonly #untold = new Set<string>();

  constructor(context: Context, submit: Submit) {
    const { config } = context;
    this.#context = context;
    this.#submit = submit;
    this.#assembler = new Assembler(config);
    if (config.kafka.brokers.length === 0) this.#spool = new Spool(join(config.serve.data, 'traces'));
  }

  async start(): Promise<void> {
    await this.#spool?.restore((observations) => {
      const { groups } = this.#assembler.add(observations, this.#context.now());
      for (const group of groups) this.#acknowledged.add(group);
      return [...groups];
    });
  }

  async receive(observations: readonly Observation[]): Promise<Outcome> {
    // While earlier calls cannot be stored, this throws, so that no more pile up.
    if (this.#unstored.length > 0) await this.#store(this.#unstored.splice(0));
    const { groups, notices } = this.#assembler.add(observations, this.#context.now());
    const taken = this.#assembler.take(this.#context.now());
    for (const group of taken) groups.delete(group);
    const [outcome] = await Promise.all([this.#store(taken), this.#keep(observations, [...groups], taken)]);
    for (const notice of notices) this.#count(notice);
    const message = [...new Set([outcome.message, ...this.#untold])].join(' ').trim();
    this.#untold.clear();
    return { rejected: outcome.rejected, message };
  }

  /** Stores the calls that have waited long enough. */
  async tick(now = this.#context.now()): Promise<void> {
    const { message } = await this.#store([...this.#unstored.splice(0), ...this.#assembler.take(now)]);
    if (message) this.#untold.add(message);
  }

  /** What is in the spool goes on waiting after the next start. */
  async close(): Promise<void> {
    if (!this.#spool) await this.tick(Number.POSITIVE_INFINITY);
  }

  /** Spools the groups that wait, with the other spans of their traces. */
  async #keep(observations: readonly Observation[], groups: Group[], taken: Group[]): Promise<void> {
    if (groups.length === 0) return;
    for (const group of groups) this.#acknowledged.add(group);
    const [waiting, done] = [groups, taken].map((list) => new Set(list.map(({ spanId }) => spanId)));
    const traces = new Set(
      observations.filter(({ spanId }) => waiting.has(spanId)).map(({ traceId }) => traceId),
    );
    const needed = observations.filter(({ traceId, spanId }) => traces.has(traceId) && !done.has(spanId));
    await this.#spool?.keep(needed, groups);
  }

  async #store(groups: Group[]): Promise<Outcome> {
    if (groups.length === 0) return { rejected: 0, message: '' };
    try {
      const { records, notices } = this.#read(groups);
      const { rejections = [] } = records.length > 0 ? await this.#submit(records) : {};
      await this.#spool?.release(groups);
      for (const notice of notices) this.#count(notice);
      const reasons = [
        ...rejections.map(({ reason }) => reason),
        ...notices.filter((notice) => notice === 'no-content').map((notice) => NOTICES[notice]),
      ];
      return { rejected: reasons.length, message: reasons[0] ?? '' };
    } catch (error) {
      for (const group of groups) if (this.#acknowledged.has(group)) this.#unstored.push(group);
      throw error;
    }
  }

  #read(groups: Group[]): { records: Incoming[]; notices: Notice[] } {
    const { config } = this.#context;
    const tooMuch = `The records in this body pass serve.bodyRecords, or ${MOST_EXPANSION} times limits.bodyBytes.`;
    const records: Incoming[] = [];
    const notices: Notice[] = [];
    let room = MOST_EXPANSION * config.limits.bodyBytes;
    for (const group of groups) {
      const isFull = (): boolean => room < 0 || records.length > config.serve.bodyRecords;
      for (const result of isFull() ? [] : this.#assembler.read(group)) {
        if (typeof result === 'string') notices.push(result);
        else {
          const [row, traced] =
            result instanceof Refusal ? [result] : [{ ...result.record, [MAPPED]: true }, result.traced];
          const payload = tableRow(row, config);
          records.push({ ...payload, traced, line: records.length + 1 });
          room -=
            payload.fault?.code === 'record-too-large' ? config.limits.recordBytes : payload.json.length;
        }
        if (isFull()) break;
      }
      if (!isFull()) continue;
      // What has been acknowledged can no longer be refused, only counted as rejected.
      if (!groups.some((one) => this.#acknowledged.has(one)))
        throw new PlumblineError('body-too-large', tooMuch);
      records.push({ ...tableRow(new Refusal('body-too-large', tooMuch), config), line: records.length + 1 });
    }
    return { records, notices };
  }

  #count(cause: Notice): void {
    this.notices[cause] = (this.notices[cause] ?? 0) + 1;
    if (this.notices[cause] > 1) return;
    const isOrdinary = ORDINARY.includes(cause);
    this.#context.log[isOrdinary ? 'info' : 'warn']({ cause }, NOTICES[cause]);
    if (!isOrdinary) this.#untold.add(NOTICES[cause]);
  }
}
