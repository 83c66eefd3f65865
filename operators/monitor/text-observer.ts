import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { groupBy } from '../../lib/statistics/by-request.ts';
import { UNKNOWN } from '../../schemas/names.ts';
import type { MeasuredRow, Side } from '../../schemas/rows.ts';
import type { ObserverParts } from './observer.ts';
import { type ClosedSession, type Item, latestTime, markObserved, SessionWindow } from './session-window.ts';

/** Short, because a later output for the same source, as from a nightly test set, is news about its system. */
const MEMORY = 100;

/** Its values are the text's `quality`, and its chance of beating the baseline. */
interface TextItem extends Item {
  system: string;
}

/** Every text, voted on or not. An observation is the mean predicted quality of one system on one request. */
export class TextObserver {
  readonly sessions: SessionWindow<TextItem>;
  readonly #parts: ObserverParts;

  constructor(parts: ObserverParts) {
    this.#parts = parts;
    const kind = { name: 'texts', version: parts.monitored.quality.versions.join(), memory: MEMORY };
    this.sessions = new SessionWindow(parts.context, parts.tables, kind, (session) => this.#enter(session));
  }

  add(row: MeasuredRow, position: StreamPosition): void {
    const add = (side: string, { system, quality }: Side, beatsBaseline: number): void => {
      const values = [quality, beatsBaseline];
      const item = {
        id: side + row.id,
        about: [row.id],
        time: row.time,
        values,
        system: system ?? UNKNOWN,
      };
      this.sessions.add(row.request, item, [], position);
    };
    add('a', row.a, row.kind === 'output' && row.b ? row.probabilityA : Number.NaN);
    if (row.kind === 'comparison' && row.b) add('b', row.b, Number.NaN);
  }

  #enter({ items, position, observedBy }: ClosedSession<TextItem>): void {
    const { monitors, monitored } = this.#parts;
    for (const [system, texts] of groupBy(items, (item) => item.system)) {
      if (!markObserved(observedBy, system)) continue;
      const history = monitors.history('texts', system, monitored.quality);
      if (!history.begin(position, latestTime(texts))) continue;
      for (const column of monitored.quality.names.keys()) {
        const scored = texts.filter(({ values }) => !Number.isNaN(values[column]));
        if (scored.length === 0) continue;
        for (const { values, about } of scored) history.offerExample(column, values[column] - 1, about);
        history.observe(
          column,
          scored.reduce((sum, { values }) => sum + values[column], 0) / scored.length,
          1,
        );
      }
      if (history.isScanDue) monitors.scan(history);
    }
  }
}
