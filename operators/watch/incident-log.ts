import type { EntryRow } from '../../schemas/rows.ts';
import type { AlertKind, Incident } from '../../schemas/summary/alerts.ts';
import type { Log } from '../operator.ts';
import { type Moment, stamp } from './moment.ts';
import type { Shelf, Shelves } from './shelves.ts';

/** Beyond this many closed incidents, the oldest are forgotten. */
const MOST_CLOSED = 200;

/** An incident, with the notes that its kind of monitor keeps on it. */
export interface Case<Notes = unknown> {
  number: number;
  incident: Incident;
  notes: Notes;
  /** Steps of the input: when it is thought to have begun, when it fired and when it closed. */
  began: number;
  fired: number;
  closed: number;
  /** What `alerts` was last told of it. */
  announced: string;
}

/** Every incident. Numbers count up across kinds, so the same input gives the same ids. */
export class IncidentLog {
  readonly #cases: Shelf<Case>;
  readonly #counter: { last: number };
  readonly #log: Log;
  readonly #unannounced = new Map<string, Incident>();

  constructor(shelves: Shelves, log: Log) {
    this.#cases = shelves.shelf('durable', 'incident', ({ number }) => number);
    this.#counter = shelves.cell('durable', 'incidents', { last: 0 });
    this.#log = log;
  }

  /** Oldest first. */
  get cases(): Case[] {
    return [...this.#cases.entries.values()];
  }

  get<Notes>(id: string): Case<Notes> | undefined {
    return this.#cases.entries.get(id) as Case<Notes> | undefined;
  }

  openOf<Notes>(kind: AlertKind): Case<Notes>[] {
    return this.cases.filter(
      ({ incident }) => incident.kind === kind && incident.status === 'open',
    ) as Case<Notes>[];
  }

  /** The caller fills in the rest through `update`. */
  open<Notes>(kind: AlertKind, start: Moment, now: Moment, notes: Notes): Case<Notes> {
    const number = ++this.#counter.last;
    const incident: Incident = {
      id: `${kind}-${number}`,
      kind,
      status: 'open',
      severity: 'warn',
      message: '',
      ...stamp(now),
      metrics: [],
      segment: 'all',
      system: null,
      before: null,
      after: null,
      start: stamp(start),
      cause: null,
      drops: [],
      shares: [],
      disagreements: [],
      stopped: [],
      closed: null,
    };
    const opened = { number, incident, notes, began: start.step, fired: now.step, closed: 0, announced: '' };
    this.#cases.set(incident.id, opened);
    return opened;
  }

  /** Stores the change. `alerts` hears of it only if a person would call it news. */
  update(entry: Case, change: Partial<Incident>): void {
    entry.incident = { ...entry.incident, ...change };
    const { id, kind, status, severity, metrics, segment, cause, stopped, shares } = entry.incident;
    this.#cases.touch(id);
    const gist = JSON.stringify([
      status,
      severity,
      metrics.toSorted(),
      segment,
      cause,
      stopped,
      shares.length > 0,
    ]);
    if (entry.announced === '') this.#log.warn({ incident: id, kind }, 'incident opened');
    if (gist !== entry.announced || this.#unannounced.has(id)) this.#unannounced.set(id, entry.incident);
    entry.announced = gist;
  }

  close(entry: Case, now: Moment, reason: string | null): void {
    const status = reason === null ? 'recovered' : 'accepted';
    entry.closed = now.step;
    this.update(entry, { status, closed: { ...stamp(now), reason } });
    this.#log.info({ incident: entry.incident.id, status }, 'incident closed');
    const closed = this.cases.filter(({ incident }) => incident.closed).sort((a, b) => a.closed - b.closed);
    for (const { incident } of closed.slice(0, -MOST_CLOSED)) this.#cases.delete(incident.id);
  }

  forget(recordId: string): void {
    for (const entry of this.cases) {
      const disagreements = entry.incident.disagreements.filter(({ ids }) => !ids.includes(recordId));
      if (disagreements.length < entry.incident.disagreements.length) this.update(entry, { disagreements });
    }
  }

  drainAlerts(): EntryRow[] {
    const rows = [...this.#unannounced].map(([key, incident]) => ({ key, value: JSON.stringify(incident) }));
    this.#unannounced.clear();
    return rows;
  }
}
