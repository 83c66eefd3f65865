import type { CachedTable } from '../../lib/state/cached-table.ts';
import { signatureOf } from '../../lib/state/side-codec.ts';
import type { SystemTally } from '../../schemas/evidence.ts';
import { BEATS_BASELINE, OTHER, QUALITY, UNKNOWN } from '../../schemas/names.ts';
import type { MeasuredRow, Side } from '../../schemas/rows.ts';
import type { Means } from '../../schemas/summary/index.ts';
import type { StatefulContext } from '../operator.ts';

const RECENT_TEXTS = 1000;

interface Totals {
  texts: number;
  /** Built-in metrics go by name and version, so that an upgrade starts their means afresh. */
  means: Map<string, Means>;
  pairs: Map<string, number>;
  predictedWins: Map<string, number>;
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
export class SystemTotals {
  readonly #context: StatefulContext;
  readonly #systems: CachedTable<Totals>;
  /** Each system's means of the built-in metrics, in column order. */
  readonly #builtIn = new WeakMap<Totals, Means[]>();

  constructor(context: StatefulContext) {
    this.#context = context;
    this.#systems = context.state.cachedTable('join/systems');
  }

  /** Returns the row with its systems as they are reported: those past `limits.systems` become `other`. */
  add(given: MeasuredRow): MeasuredRow {
    const { kind, probabilityA } = given;
    const a = this.#labelled(given.a);
    const b = kind === 'output' || given.b === null ? given.b : this.#labelled(given.b);
    if (kind !== 'pair') this.#addText(a);
    if (b && kind === 'comparison') this.#addText(b);
    if (b && kind === 'output') this.addScore(a.system, BEATS_BASELINE, probabilityA);
    else if (a.system && b?.system && a.system !== b.system && !Number.isNaN(probabilityA)) {
      this.#addMatch(a.system, b.system, probabilityA);
      this.#addMatch(b.system, a.system, 1 - probabilityA);
    }
    return a === given.a && b === given.b ? given : { ...given, a, b };
  }

  addScore(system: string | null, name: string, value: number): void {
    add(meansOf(this.#of(system).means, name), value);
  }

  snapshot(): Map<string, SystemTally> {
    const { metrics } = this.#context;
    const entries = [...this.#systems.entries].sort(([x], [y]) => (x < y ? -1 : 1));
    return new Map(
      entries.map(([system, totals]) => {
        const { texts, means, pairs, predictedWins } = totals;
        const builtIn = this.#builtInOf(totals);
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

  #labelled(side: Side): Side {
    const { entries } = this.#systems;
    if (side.system === null || entries.has(side.system)) return side;
    if (entries.size - Number(entries.has(UNKNOWN)) >= this.#context.config.limits.systems)
      return { ...side, system: OTHER };
    this.#of(side.system);
    return side;
  }

  #addText({ system, values, isReference, quality, scores }: Side): void {
    const totals = this.#of(system);
    const builtIn = this.#builtInOf(totals);
    const { metrics } = this.#context;
    totals.texts += 1;
    for (let m = 0; m < values.length; m++) {
      if (!(isReference && metrics[m].usesReference)) add(builtIn[m], values[m]);
    }
    add(meansOf(totals.means, QUALITY), quality);
    for (const [name, value] of scores) add(meansOf(totals.means, name), value);
  }

  #addMatch(system: string, rival: string, probability: number): void {
    const { pairs, predictedWins } = this.#of(system);
    pairs.set(rival, (pairs.get(rival) ?? 0) + 1);
    predictedWins.set(rival, (predictedWins.get(rival) ?? 0) + probability);
  }

  #of(system: string | null): Totals {
    const name = system ?? UNKNOWN;
    const totals = this.#systems.entries.get(name) ?? {
      texts: 0,
      means: new Map(),
      pairs: new Map(),
      predictedWins: new Map(),
    };
    this.#systems.set(name, totals);
    return totals;
  }

  #builtInOf(totals: Totals): Means[] {
    const means =
      this.#builtIn.get(totals) ??
      this.#context.metrics.map((metric) => meansOf(totals.means, `\n${signatureOf(metric)}`));
    this.#builtIn.set(totals, means);
    return means;
  }
}
