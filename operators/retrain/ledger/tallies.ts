import type { SystemTally } from '../../../schemas/evidence.ts';
import type { MeasuredRow, Side } from '../../../schemas/rows.ts';
import type { Means } from '../../../schemas/summary/index.ts';
import type { Context } from '../../operator.ts';
import { signatureOf } from '../store/codecs.ts';
import type { Store } from '../store/store.ts';
import { keyOf } from './books.ts';

const UNKNOWN = 'unknown';
const OTHER = 'other';
const RECENT_TEXTS = 1000;

interface Stored {
  texts: number;
  /** Built-in metrics go by name and version, so that an upgrade starts their means afresh. */
  means: Map<string, Means>;
  pairs: Map<string, number>;
  predictedWins: Map<string, number>;
}

interface Tally extends Stored {
  /** The same objects as in `means`, in column order. */
  builtIn: Means[];
}

function meansOf(means: Map<string, Means>, name: string): Means {
  let found = means.get(name);
  if (found === undefined) {
    found = { count: 0, mean: 0, recent: 0 };
    means.set(name, found);
  }
  return found;
}

function add(means: Means, value: number): void {
  if (Number.isNaN(value)) return;
  means.count += 1;
  means.mean += (value - means.mean) / means.count;
  means.recent += (value - means.recent) / Math.min(means.count, RECENT_TEXTS);
}

/** Running figures per system, over all traffic. */
export class Tallies {
  readonly #context: Context;
  readonly #store: Store;
  readonly #systems = new Map<string, Tally>();
  readonly #changed = new Set<string>();

  constructor(context: Context, store: Store) {
    this.#context = context;
    this.#store = store;
    for (const [, entry] of store.meta.under('tally')) this.#adopt(...(entry as [string, Stored]));
  }

  /** The name that a system is reported under: its own, until there are too many. */
  label(system: string | null): string | null {
    if (system === null || this.#systems.has(system)) return system;
    const named = this.#systems.size - Number(this.#systems.has(UNKNOWN));
    if (named >= this.#context.config.limits.systems) return OTHER;
    this.#of(system);
    return system;
  }

  /** The row's systems must be labels. */
  addRow({ kind, a, b, probabilityA }: MeasuredRow): void {
    if (kind !== 'pair') this.#addText(a);
    if (b === null) return;
    if (kind === 'comparison') this.#addText(b);
    if (kind === 'output') this.addScore(a.system, 'beats_baseline', probabilityA);
    else if (a.system !== null && b.system !== null && a.system !== b.system && !Number.isNaN(probabilityA)) {
      this.#addMatch(a.system, b.system, probabilityA);
      this.#addMatch(b.system, a.system, 1 - probabilityA);
    }
  }

  addScore(system: string | null, name: string, value: number): void {
    add(meansOf(this.#of(system).means, name), value);
  }

  snapshot(): Map<string, SystemTally> {
    const { metrics } = this.#context;
    const entries = [...this.#systems].sort(([x], [y]) => (x < y ? -1 : 1));
    return new Map(
      entries.map(([system, { texts, builtIn, means, pairs, predictedWins }]) => {
        const named: [string, Means][] = metrics.map(({ name }, m) => [name, builtIn[m]]);
        const others = [...means]
          .filter(([name]) => !name.startsWith('\n'))
          .sort(([x], [y]) => (x < y ? -1 : 1));
        const seen = [...named, ...others].filter(([, { count }]) => count > 0);
        const copies = new Map(seen.map(([name, figures]) => [name, { ...figures }]));
        return [
          system,
          { texts, means: copies, pairs: new Map(pairs), predictedWins: new Map(predictedWins) },
        ];
      }),
    );
  }

  save(): void {
    for (const system of this.#changed) {
      const { texts, means, pairs, predictedWins } = this.#systems.get(system) as Tally;
      this.#store.meta.put(keyOf('tally', system), [system, { texts, means, pairs, predictedWins }]);
    }
    this.#changed.clear();
  }

  #addText({ system, values, isReference, quality, scores }: Side): void {
    const tally = this.#of(system);
    const { metrics } = this.#context;
    tally.texts += 1;
    for (let m = 0; m < values.length; m++) {
      if (!(isReference && metrics[m].usesReference)) add(tally.builtIn[m], values[m]);
    }
    add(meansOf(tally.means, 'quality'), quality);
    for (const [name, value] of scores) add(meansOf(tally.means, name), value);
  }

  #addMatch(system: string, rival: string, probability: number): void {
    const { pairs, predictedWins } = this.#of(system);
    pairs.set(rival, (pairs.get(rival) ?? 0) + 1);
    predictedWins.set(rival, (predictedWins.get(rival) ?? 0) + probability);
  }

  #of(system: string | null): Tally {
    const name = system ?? UNKNOWN;
    this.#changed.add(name);
    const empty = (): Stored => ({ texts: 0, means: new Map(), pairs: new Map(), predictedWins: new Map() });
    return this.#systems.get(name) ?? this.#adopt(name, empty());
  }

  #adopt(system: string, stored: Stored): Tally {
    const builtIn = this.#context.metrics.map((metric) => meansOf(stored.means, `\n${signatureOf(metric)}`));
    const tally = { ...stored, builtIn };
    this.#systems.set(system, tally);
    return tally;
  }
}
