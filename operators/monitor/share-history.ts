import { movesBetween, type Snapshot, shareMove, toShareMove } from '../../lib/detectors/shares.ts';
import type { CachedTable } from '../../lib/state/cached-table.ts';
import type { ShareMove } from '../../schemas/summary/alerts.ts';
import type { StatefulContext } from '../operator.ts';
import type { IncidentLog, IncidentState } from './incident-log.ts';

const MOST_KEPT = 32;
/** A refit is kept if this part of its window is new since the last one kept. */
const SPACING = 0.1;
const MOST_SHOWN = 10;

interface Kept extends Snapshot {
  source: string;
  /** The source's votes or opinions so far. */
  seen: number;
}

/** Recent refits of `all`, so that an `agreement` incident can say how the SHAP shares moved. */
export class ShareHistory {
  readonly #context: StatefulContext;
  readonly #log: IncidentLog;
  readonly #kept: CachedTable<Kept>;
  /** For each open incident, the last refit before it began. */
  readonly #before: CachedTable<Kept>;

  constructor(context: StatefulContext, log: IncidentLog) {
    this.#context = context;
    this.#log = log;
    this.#kept = context.state.cachedTable('monitor/refit', { order: ({ position }) => position.step });
    this.#before = context.state.cachedTable('monitor/shares', { changelog: 'state' });
  }

  add(source: string, seen: number, snapshot: Snapshot): void {
    const kept = [...this.#kept.entries].filter(([, other]) => other.source === source);
    if (seen - (kept.at(-1)?.[1].seen ?? Number.NEGATIVE_INFINITY) >= SPACING * snapshot.size) {
      this.#kept.set(`${source}/${seen}`, { ...snapshot, source, seen });
      if (kept.length >= MOST_KEPT) this.#kept.delete(kept[0][0]);
    }
    for (const entry of this.#log.openOf('agreement')) {
      const before = this.#before.entries.get(entry.incident.id);
      if (before?.source === source)
        this.#log.update(entry, { shares: this.#moves(entry, before, snapshot) });
    }
  }

  /** Call when an `agreement` incident opens or closes. */
  onAgreementChange(entry: IncidentState, source: string): void {
    const { id, closed } = entry.incident;
    if (closed) {
      this.#before.delete(id);
      return;
    }
    const kept = [...this.#kept.entries.values()].filter((other) => other.source === source);
    const before = kept.findLast(({ position }) => position.step <= entry.began);
    const latest = kept[kept.length - 1];
    if (!before) return;
    this.#before.set(id, before);
    if (latest !== before) this.#log.update(entry, { shares: this.#moves(entry, before, latest) });
  }

  /** The leading metric is shown even if its share held: that a metric can fail and keep it is worth seeing. */
  #moves({ incident }: IncidentState, before: Snapshot, after: Snapshot): ShareMove[] {
    const [leading] = incident.metrics;
    const [was, is] = [before.shap.get(leading), after.shap.get(leading)];
    const others = movesBetween(before, after, this.#context.metrics).filter(({ name }) => name !== leading);
    const first = was && is ? [shareMove(leading, false, was, is)] : [];
    return [...first, ...others.map(toShareMove)].slice(0, MOST_SHOWN);
  }
}
