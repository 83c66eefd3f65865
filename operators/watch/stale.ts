import type { MeasuredRow } from '../../schemas/rows.ts';
import type { Feed } from '../../schemas/summary/alerts.ts';
import type { Context } from '../operator.ts';
import type { Case, IncidentLog } from './incident-log.ts';
import { staleMessage } from './messages.ts';
import type { Moment } from './moment.ts';
import { isMissed, learn, newPulse, type Pulse, STARTED, unusualSilence } from './pulse.ts';
import type { Shelves } from './shelves.ts';

const HOUR = 3_600_000;
/** The shortest time-outs, unless the settings name others. */
const LEAST = { records: HOUR, votes: 6 * HOUR, metric: HOUR };
/** A replay looks for silences this often per time-out. */
const LOOKS = 20;

const withoutVersion = (score: string): string => score.replace(/@[^@]*$/, '');

interface Silence {
  feed: Feed;
  /** The metric, for `values`; otherwise the feed again. */
  name: string;
}

interface Notes {
  since: number;
  silent: Silence[];
}

interface State {
  feeds: Map<string, Pulse>;
  /** By metric, in the order in which they first appeared. */
  values: Map<string, Pulse>;
  records: number;
  /** When a replay last looked. */
  looked: number;
}

/** The `stale` monitors: records, votes, opinions, refits, and each metric's values. */
export class StaleWatch {
  readonly #context: Context;
  readonly #log: IncidentLog;
  readonly #now: Readonly<Moment>;
  readonly #state: State;
  readonly #builtIn: ReadonlySet<string>;
  readonly #lookEvery: number;

  constructor(context: Context, shelves: Shelves, log: IncidentLog, now: Readonly<Moment>) {
    this.#context = context;
    this.#log = log;
    this.#now = now;
    this.#state = shelves.cell('local', 'pulses', {
      feeds: new Map(),
      values: new Map(),
      records: 0,
      looked: 0,
    });
    this.#builtIn = new Set(context.metrics.map(({ name }) => name));
    const { records, votes, metric } = { ...LEAST, ...context.config.watch.stale };
    this.#lookEvery = Math.min(records, votes, metric) / LOOKS;
    const builtInBefore = shelves.cell('local', 'built-in', new Set<string>());
    for (const name of builtInBefore) if (!this.#builtIn.has(name)) this.#retire({ feed: 'values', name });
    builtInBefore.clear();
    for (const name of this.#builtIn) builtInBefore.add(name);
    // A lost store keeps its incidents, but not the pulses that end them.
    for (const { incident, notes } of log.openOf<Notes>('stale')) {
      for (const silence of notes.silent) this.#pulseOf(silence).incident = incident.id;
    }
  }

  record({ time, a, b, kind, verdicts }: MeasuredRow): void {
    const heard = this.#clock();
    this.#state.records++;
    this.#beat('records', 'records', time, heard);
    const rival = kind === 'comparison' ? b : null;
    this.#context.metrics.forEach(({ name }, m) => {
      if (!Number.isNaN(a.values[m]) || Number.isFinite(rival?.values[m]))
        this.#beat('values', name, time, heard);
    });
    this.scores(new Set([...a.scores.keys(), ...(rival?.scores.keys() ?? []), ...verdicts.keys()]), time);
  }

  scores(names: Iterable<string>, time: number): void {
    const most = this.#builtIn.size + this.#context.config.limits.scores;
    const { values } = this.#state;
    for (const name of names) {
      if (values.has(name) || values.size < most) this.#beat('values', name, time, this.#clock());
    }
  }

  /** A new vote or opinion. The first one since a refit also starts the wait for the next. */
  feedback(feed: 'votes' | 'opinions', time: number): void {
    this.#beat(feed, feed, time, this.#clock());
    if (this.#context.replay || this.#state.feeds.has('refits')) return;
    const waiting = { count: STARTED, heard: this.#clock(), atVote: this.#now.atVote };
    Object.assign(this.#pulseOf({ feed: 'refits', name: 'refits' }), waiting);
  }

  refit(): void {
    this.#retire({ feed: 'refits', name: 'refits' });
  }

  /** Call when the records' time has moved on, before anything that happened then. */
  advance(): void {
    if (!this.#context.replay || this.#now.time - this.#state.looked < this.#lookEvery) return;
    this.#state.looked = this.#now.time;
    this.look();
  }

  look(): void {
    const { feeds, values, records } = this.#state;
    for (const [name, pulse] of feeds) this.#check({ feed: name as Feed, name }, pulse);
    for (const [name, pulse] of values) {
      if (isMissed(pulse, records) && !this.#hasSuccessor(name)) this.#check({ feed: 'values', name }, pulse);
    }
  }

  /** What stopped is no longer expected, until it has started again. */
  accept(entry: Case, reason: string): void {
    for (const silence of (entry.notes as Notes).silent) this.#tableOf(silence.feed).delete(silence.name);
    this.#log.close(entry, this.#moment(), reason);
  }

  #clock(): number {
    return this.#context.replay ? this.#now.time : this.#context.now();
  }

  #moment(): Moment {
    return { ...this.#now, time: this.#clock() };
  }

  #tableOf(feed: Feed): Map<string, Pulse> {
    return feed === 'values' ? this.#state.values : this.#state.feeds;
  }

  #pulseOf({ feed, name }: Silence): Pulse {
    const table = this.#tableOf(feed);
    const pulse = table.get(name) ?? newPulse(this.#state.records);
    table.set(name, pulse);
    return pulse;
  }

  #beat(feed: Feed, name: string, time: number, heard: number): void {
    const pulse = this.#tableOf(feed).get(name) ?? this.#pulseOf({ feed, name });
    learn(pulse, time);
    pulse.heard = heard;
    pulse.atVote = this.#now.atVote;
    pulse.atRecord = this.#state.records;
    if (pulse.incident) this.#resume({ feed, name }, pulse);
    if (feed !== 'values' || pulse.count !== STARTED) return;
    for (const [older, other] of this.#state.values) {
      if (other.incident && this.#hasSuccessor(older)) this.#resume({ feed, name: older }, other);
    }
  }

  /** `judge` may stop once `judge@2`, which appeared after it, has started. */
  #hasSuccessor(name: string): boolean {
    const later = [...this.#state.values].slice([...this.#state.values.keys()].indexOf(name) + 1);
    return later.some(
      ([other, { count }]) => count >= STARTED && withoutVersion(other) === withoutVersion(name),
    );
  }

  #retire(silence: Silence): void {
    const pulse = this.#tableOf(silence.feed).get(silence.name);
    if (pulse?.incident) this.#resume(silence, pulse);
    this.#tableOf(silence.feed).delete(silence.name);
  }

  #timeOut(feed: Feed, pulse: Pulse): number {
    const { stale } = this.#context.config.watch;
    if (feed === 'refits') return stale.refits;
    const setting = feed === 'values' ? 'metric' : feed === 'records' ? 'records' : 'votes';
    return stale[setting] ?? Math.max(LEAST[setting], unusualSilence(pulse, feed !== 'values'));
  }

  #check(silence: Silence, pulse: Pulse): void {
    if (pulse.incident || pulse.count < STARTED) return;
    const timeOut = this.#timeOut(silence.feed, pulse);
    const now = this.#moment();
    if (now.time - pulse.heard <= timeOut) return;
    const start = { step: now.step, atVote: pulse.atVote, time: pulse.heard };
    // A replay learns of a gap only at its end, but a live pipeline would have fired on time.
    if (this.#context.replay && silence.feed !== 'values') now.time = pulse.heard + timeOut;
    const entry =
      this.#log
        .openOf<Notes>('stale')
        .find(({ notes }) => Math.abs(notes.since - pulse.heard) <= timeOut / 2) ??
      this.#log.open<Notes>('stale', start, now, { since: pulse.heard, silent: [] });
    pulse.incident = entry.incident.id;
    entry.notes.silent.push(silence);
    this.#describe(entry);
  }

  #resume({ feed, name }: Silence, pulse: Pulse): void {
    const entry = this.#log.get<Notes>(pulse.incident ?? '');
    pulse.incident = null;
    if (!entry) return;
    entry.notes.silent = entry.notes.silent.filter((other) => other.feed !== feed || other.name !== name);
    if (entry.notes.silent.length > 0) this.#describe(entry);
    else this.#log.close(entry, this.#moment(), null);
  }

  /** The lists keep all that stopped; the message and the severity go by what is silent still. */
  #describe(entry: Case<Notes>): void {
    const { silent } = entry.notes;
    const feeds = [...new Set(silent.map(({ feed }) => feed))];
    const names = silent.filter(({ feed }) => feed === 'values').map(({ name }) => name);
    const isMinor = ({ feed, name }: Silence): boolean =>
      feed === 'refits' || (feed === 'values' && this.#builtIn.has(name));
    this.#log.update(entry, {
      message: staleMessage(feeds, names, entry.incident.start.time),
      severity: silent.every(isMinor) ? 'warn' : 'page',
      stopped: [...new Set([...entry.incident.stopped, ...feeds])],
      metrics: [...new Set([...entry.incident.metrics, ...names])],
    });
  }
}
