import { type Layout, measuredLayout } from '../../schemas/arrow/layouts.ts';
import type { MeasuredRow, Side } from '../../schemas/rows.ts';
import type { Batches, Context, Offsets, Operator } from '../operator.ts';
import { pairId, withinReach } from './meeting.ts';

/** An output that waits for rivals. */
interface Held {
  id: string;
  request: string;
  time: number;
  stamped: boolean;
  side: Side;
  /** An offset at or before its message. */
  offset: number | null;
}

function areRivals(x: Held, y: Held): boolean {
  return x.side.system === null || x.side.system !== y.side.system;
}

function pairRow(row: MeasuredRow, later: Held, earlier: Held): MeasuredRow {
  const [a, b] = later.id < earlier.id ? [later, earlier] : [earlier, later];
  const remarks = { rater: null, choice: null, thumb: null };
  return {
    ...row,
    ...remarks,
    kind: 'pair',
    id: pairId([a.id, b.id]),
    outputs: [a.id, b.id],
    a: a.side,
    b: b.side,
  };
}

/** Passes every row on, and after each output adds its pairs with earlier outputs of the same request. */
export class PairOperator implements Operator {
  readonly #context: Context;
  readonly #layout: Layout<MeasuredRow>;
  readonly #byRequest = new Map<string, Held[]>();
  /** Oldest first, from `#head` on. */
  #queue: Held[] = [];
  #head = 0;
  #watermark = 0;
  /** Where the previous call's input ended, and so where this one's begins. */
  #next: number | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#layout = measuredLayout(context.metrics);
  }

  async process({ featurized }: Batches, offsets?: Offsets): Promise<Batches> {
    const [next] = offsets?.values() ?? [];
    const offset = next === undefined ? null : (this.#next ?? next - 1);
    this.#next = next;
    if (featurized === undefined) return {};
    const rows: MeasuredRow[] = [];
    for (const row of this.#layout.rows(featurized)) {
      rows.push(row);
      if (row.kind === 'output') this.#meet(row, offset, rows);
    }
    return { paired: rows.length === featurized.numRows ? featurized : this.#layout.batch(rows) };
  }

  /** Takes back outputs that were waiting before a restart, oldest first. */
  resume(outputs: Iterable<Pick<MeasuredRow, 'id' | 'request' | 'time' | 'stamped' | 'a'>>): void {
    for (const { id, request, time, stamped, a } of outputs) {
      this.#hold({ id, request, time, stamped, side: a, offset: null });
    }
  }

  /** Replaying from this offset rebuilds all that is held. Null when nothing is. */
  oldestHeld(): number | null {
    return this.#queue[this.#head]?.offset ?? null;
  }

  async close(): Promise<void> {}

  #meet(row: MeasuredRow, offset: number | null, into: MeasuredRow[]): void {
    const { config } = this.#context;
    const earlier = this.#byRequest.get(row.request) ?? [];
    // A redelivered output makes its pairs again, in case their first delivery never got through.
    const known = earlier.findIndex(({ id }) => id === row.id);
    // A copy, or one waiting output would keep its whole batch in memory.
    const side = { ...row.a, values: Float32Array.from(row.a.values) };
    const { id, request, time, stamped } = row;
    const output = known < 0 ? { id, request, time, stamped, side, offset } : earlier[known];
    let pairs = 0;
    for (let i = (known < 0 ? earlier.length : known) - 1; i >= 0 && pairs < config.pair.rivals; i--) {
      if (!areRivals(output, earlier[i]) || !withinReach(output, earlier[i], config)) continue;
      into.push(pairRow(row, output, earlier[i]));
      pairs += 1;
    }
    if (known < 0) this.#hold(output);
  }

  #hold(output: Held): void {
    const { config, replay } = this.#context;
    const held = this.#byRequest.get(output.request);
    if (held === undefined) this.#byRequest.set(output.request, [output]);
    // One system repeating one request must not make each new output search a longer list.
    else if (held.push(output) > 8 * config.pair.rivals) held.shift();
    this.#queue.push(output);

    // Files may hold one system after another, so a replay lets outputs go only for lack of room.
    if (!replay) this.#watermark = Math.max(this.#watermark, Math.min(output.time, this.#context.now()));
    const cutoff = replay ? Number.NEGATIVE_INFINITY : this.#watermark - config.retention.records;
    const isLate = output.time < cutoff;
    while (this.#head < this.#queue.length) {
      const full = this.#queue.length - this.#head > config.pair.capacity;
      // A backfill is old as it arrives; its outputs must still meet each other.
      if (!full && (isLate || this.#queue[this.#head].time >= cutoff)) break;
      this.#release(this.#queue[this.#head++]);
    }
    if (this.#head > 1024 && this.#head * 8 > this.#queue.length) {
      this.#queue = this.#queue.slice(this.#head);
      this.#head = 0;
    }
  }

  #release(output: Held): void {
    const held = this.#byRequest.get(output.request);
    if (held?.[0] !== output) return;
    held.shift();
    if (held.length === 0) this.#byRequest.delete(output.request);
  }
}

export function openPair(context: Context): PairOperator {
  return new PairOperator(context);
}
