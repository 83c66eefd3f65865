import type { Clock, Timed } from '../../lib/clock.ts';
import type { CachedTable } from '../../lib/state/cached-table.ts';
import { type Codec, objects } from '../../lib/state/codecs.ts';
import { type MetricLists, openMetricLists, type PackedSide, sideCodec } from '../../lib/state/side-codec.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Side } from '../../schemas/rows.ts';
import type { StatefulContext } from '../operator.ts';

export interface HeldOutput extends Timed {
  id: string;
  hash: string;
  request: string;
  sourceHash?: string;
  side: Side;
  /** The wall clock when it came, and its place among the arrivals. */
  arrived: number;
  order: number;
  /** On Kafka, an offset at or before its message. */
  offset: number | null;
}

function heldCodec(lists: MetricLists): Codec<HeldOutput> {
  const { pack, unpack } = sideCodec(lists);
  const { encode, decode } = objects<Omit<HeldOutput, 'side'> & { side: PackedSide }>();
  return {
    encode: (output) => encode({ ...output, side: pack(output.side) }),
    decode(bytes): HeldOutput {
      const output = decode(bytes);
      return { ...output, side: unpack(output.side) };
    },
  };
}

/** The outputs that later ones may be paired with. The oldest leave first. */
export class HeldOutputs {
  readonly #limits: Config['pair'];
  readonly #table: CachedTable<HeldOutput>;
  readonly #byRequest = new Map<string, HeldOutput[]>();
  /** One iterator serves for good: a new one would step over every deleted entry again. */
  readonly #cursor: Iterator<HeldOutput>;
  #oldest: HeldOutput | undefined;
  #arrivals = 0;

  constructor({ config, metrics, state }: Pick<StatefulContext, 'config' | 'metrics' | 'state'>) {
    this.#limits = config.pair;
    const codec = heldCodec(openMetricLists(state, metrics));
    this.#table = state.cachedTable('outputs', { codec, order: ({ order }) => order });
    this.#cursor = this.#table.entries.values();
    for (const output of this.#table.entries.values()) this.#index(output);
  }

  get(id: string): HeldOutput | undefined {
    return this.#table.entries.get(id);
  }

  /** Oldest first. */
  of(request: string): readonly HeldOutput[] {
    return this.#byRequest.get(request) ?? [];
  }

  oldest(): HeldOutput | undefined {
    if (this.#table.entries.size === 0) return undefined;
    while (!this.#oldest || this.get(this.#oldest.id) !== this.#oldest)
      this.#oldest = this.#cursor.next().value;
    return this.#oldest;
  }

  add(given: Omit<HeldOutput, 'order'>): void {
    const output = { ...given, order: this.#arrivals };
    this.#table.set(output.id, output);
    this.#index(output);
    const alike = this.of(output.request);
    // One system repeating one request must not make each new output search a longer list.
    if (alike.length > 8 * this.#limits.rivals) this.remove(alike[0]);
    while (this.#table.entries.size > this.#limits.capacity) this.remove(this.oldest() as HeldOutput);
  }

  expire(clock: Clock): void {
    for (let first = this.oldest(); first; first = this.oldest()) {
      // An output that is dated ahead must not keep all those behind it.
      if (!clock.hasExpired(Math.min(first.time, first.arrived), first.arrived)) return;
      this.remove(first);
    }
  }

  remove(output: HeldOutput): void {
    const alike = this.#byRequest.get(output.request) as HeldOutput[];
    alike.splice(alike.indexOf(output), 1);
    if (alike.length === 0) this.#byRequest.delete(output.request);
    this.#table.delete(output.id);
  }

  #index(output: HeldOutput): void {
    const alike = this.#byRequest.get(output.request);
    if (alike) alike.push(output);
    else this.#byRequest.set(output.request, [output]);
    this.#arrivals = output.order + 1;
  }
}
