import { groupBy } from '../../lib/statistics/by-request.ts';
import type { MeasuredRow, Side } from '../../schemas/rows.ts';
import type { FeedParts } from './feed.ts';
import type { Moment } from './moment.ts';
import { type Ballot, claim, latestTime, type Settled, Settler } from './settler.ts';

/** Short, because a later output for the same source, as from a nightly test set, is news about its system. */
const MEMORY = 100;

/** Its values are the text's `quality`, and its chance of beating the baseline. */
interface TextBallot extends Ballot {
  system: string;
}

/** Every text, voted on or not. An observation is the mean predicted quality of one system on one request. */
export class TextFeed {
  readonly settler: Settler<TextBallot>;
  readonly #parts: FeedParts;
  readonly #systems: Set<string>;

  constructor(parts: FeedParts) {
    this.#parts = parts;
    this.#systems = parts.shelves.cell('durable', 'systems', new Set<string>());
    const kind = { name: 'texts', version: parts.roster.quality.versions.join(), memory: MEMORY };
    this.settler = new Settler(parts.context, parts.shelves, kind, (settled) => this.#enter(settled));
  }

  add(row: MeasuredRow, moment: Moment): void {
    const add = (side: string, { system, quality }: Side, beatsBaseline: number): void => {
      const values = [quality, beatsBaseline];
      const ballot = {
        id: side + row.id,
        about: [row.id],
        time: row.time,
        values,
        system: this.#nameOf(system),
      };
      this.settler.add(row.request, ballot, [], moment);
    };
    add('a', row.a, row.kind === 'output' && row.b ? row.probabilityA : Number.NaN);
    if (row.kind === 'comparison' && row.b) add('b', row.b, Number.NaN);
  }

  #nameOf(system: string | null): string {
    if (system === null) return 'unknown';
    if (this.#systems.size < this.#parts.context.config.limits.systems) this.#systems.add(system);
    return this.#systems.has(system) ? system : 'other';
  }

  #enter({ ballots, moment, claimed }: Settled<TextBallot>): void {
    const { monitors, roster } = this.#parts;
    for (const [system, texts] of groupBy(ballots, (ballot) => ballot.system)) {
      if (!claim(claimed, system)) continue;
      const track = monitors.track('texts', system, roster.quality);
      if (!track.begin(moment, latestTime(texts))) continue;
      for (const column of roster.quality.names.keys()) {
        const scored = texts.filter(({ values }) => !Number.isNaN(values[column]));
        if (scored.length === 0) continue;
        for (const { values, about } of scored) track.offer(column, values[column] - 1, about);
        track.observe(column, scored.reduce((sum, { values }) => sum + values[column], 0) / scored.length, 1);
      }
      if (track.isScanDue) monitors.scan(track);
    }
  }
}
