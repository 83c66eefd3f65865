import {
  type DropNote,
  disagreementsOf,
  headline,
  isNoteOf,
  noteOf,
  type Place,
  ranked,
} from './drop-notes.ts';
import type { Case, IncidentLog } from './incident-log.ts';
import { agreementMessage, qualityMessage } from './messages.ts';
import { type Moment, stamp } from './moment.ts';
import { type Change, findChange, hasRecovered, type Rule } from './scan.ts';
import type { Alarm } from './track.ts';

/** A drop belongs to an incident if a split at that incident's start has this much of its best evidence. */
const SAME_CHANGE = 0.4;
/** An open incident's estimates are renewed each time the evidence has grown by this factor. */
const RENEWAL = 1.1;

export type DropCase = Case<DropNote[]>;

export interface DropSurroundings {
  log: IncidentLog;
  now: Readonly<Moment>;
  places(): Place[];
  isQualityProven(): boolean;
  /** Called when an incident opens, and when it closes. */
  onChange(entry: DropCase): void;
}

const alarmOf = ({ track, column }: Place): Alarm | null => track.monitors[column].alarm;
const isUsers = ({ group }: Place): boolean => group.role === 'score' || group.role === 'verdict';

/** Turns the alarms of single monitors into `agreement` and `quality` incidents: one for each change. */
export class DropIncidents {
  readonly #around: DropSurroundings;

  constructor(around: DropSurroundings) {
    this.#around = around;
  }

  check(place: Place, rule: Rule): void {
    const alarm = alarmOf(place);
    if (alarm) {
      this.#follow(place, alarm, rule);
      return;
    }
    const change = findChange(place.track, place.column, rule);
    if (change) this.#raise(place, change, rule);
  }

  /** Each named metric starts a new baseline everywhere, from what it has seen since the incident fired. */
  accept(entry: DropCase, reason: string): void {
    const { metrics, system } = entry.incident;
    const named = this.#around.places().filter((place) => {
      const alarm = alarmOf(place);
      if (alarm) return alarm.incident === entry.incident.id;
      return place.track.id.system === system && metrics.includes(place.group.names[place.column]);
    });
    for (const place of named) this.#relearn(place, Math.max(entry.fired, entry.began));
    this.#close(entry, named, reason);
  }

  /** Closes the incidents whose monitors have all been reset, and updates the severity of the rest. */
  review(): void {
    const { log } = this.#around;
    for (const entry of [...log.openOf<DropNote[]>('agreement'), ...log.openOf<DropNote[]>('quality')]) {
      if (this.#membersOf(entry).length === 0)
        this.#close(entry, [], 'Its metrics, its segment or the scoring model were replaced.');
      else if (entry.incident.kind === 'quality') this.#describe(entry);
    }
  }

  #membersOf({ incident }: DropCase): Place[] {
    return this.#around.places().filter((place) => alarmOf(place)?.incident === incident.id);
  }

  #relearn({ track, column }: Place, step: number): void {
    track.restart(column, undefined, track.buckets.find(({ start }) => start.step >= step)?.from);
  }

  #close(entry: DropCase, changed: readonly Place[], reason: string | null): void {
    for (const track of new Set(changed.map((place) => place.track))) track.secure();
    this.#around.log.close(entry, this.#around.now, reason);
    this.#around.onChange(entry);
  }

  #raise(place: Place, change: Change, rule: Rule): void {
    const { log, now } = this.#around;
    const { track, column } = place;
    const { start, from } = track.buckets[change.split];
    const kind = track.id.signal === 'texts' ? 'quality' : 'agreement';
    const related = (log.cases as DropCase[]).filter(
      ({ incident }) => incident.kind === kind && incident.system === track.id.system,
    );
    const explains = (entry: DropCase): boolean => this.#explains(entry, place, change, rule);
    const known =
      related.findLast((entry) => !entry.incident.closed && explains(entry)) ?? related.findLast(explains);
    if (known?.incident.closed) {
      // A slow monitor has only now noticed a change that is already dealt with.
      if (known.incident.status === 'accepted') this.#relearn(place, Math.max(known.fired, start.step));
      else track.restart(column, change.before);
    } else {
      const entry = known ?? log.open<DropNote[]>(kind, start, now, []);
      const { side, before, after, evidence } = change;
      const { entered } = track;
      const alarm = { incident: entry.incident.id, side, before, after, evidence };
      track.monitors[column].alarm = { ...alarm, beganAt: from, firedAt: entered, renewedAt: entered };
      this.#note(entry, place, change);
      if (!known) this.#around.onChange(entry);
    }
    track.secure();
  }

  #explains({ incident, began, fired, closed }: DropCase, place: Place, change: Change, rule: Rule): boolean {
    const { track, group, column } = place;
    const start = track.buckets[change.split].start.step;
    const isNamed = incident.metrics.includes(group.names[column]);
    if (!incident.closed && (isNamed || start <= fired)) return true;
    // One of the user's scores is never passed over on account of an incident that did not name it.
    if (incident.closed && isUsers(place) && !isNamed) return false;
    if (incident.status === 'recovered' && start >= closed) return false;
    const split = track.buckets.findLastIndex((bucket) => bucket.start.step <= began);
    const weaker = { ...rule, threshold: SAME_CHANGE * change.evidence, minDrop: 0 };
    return split >= 0 && findChange(track, column, weaker, split, split + 1) !== null;
  }

  #follow(place: Place, alarm: Alarm, rule: Rule): void {
    const { track, column } = place;
    const entry = this.#around.log.get<DropNote[]>(alarm.incident);
    // The incident is missing or closed only where a lost store's `state` topic lagged behind it.
    if (!entry || entry.incident.closed || hasRecovered(track, column, alarm, rule)) {
      track.restart(column, alarm.before);
      track.secure();
      if (entry && !entry.incident.closed) this.#closeIfRecovered(entry);
      return;
    }
    const stronger = { ...rule, threshold: RENEWAL * alarm.evidence, sideOf: () => alarm.side };
    const last = track.buckets.findLastIndex(({ from }) => from < alarm.firedAt);
    const change = findChange(track, column, stronger, 0, last);
    if (!change) return;
    const { before, after, evidence } = change;
    const beganAt = track.buckets[change.split].from;
    Object.assign(alarm, { before, after, evidence, beganAt, renewedAt: track.entered });
    track.secure();
    this.#note(entry, place, change);
  }

  /** Slow monitors would hold it open for long. They are let go, and fire anew if they are still down. */
  #closeIfRecovered(entry: DropCase): void {
    const members = this.#membersOf(entry);
    const isLeading = (place: Place): boolean =>
      isNoteOf(entry.notes[0], place) || (isUsers(place) && place.track.id.segment === 'all');
    if (members.some(isLeading)) return;
    for (const place of members) place.track.restart(place.column, alarmOf(place)?.before);
    this.#close(entry, members, null);
  }

  #note(entry: DropCase, place: Place, change: Change): void {
    const note = noteOf(place, change);
    entry.notes = ranked([...entry.notes.filter((other) => !isNoteOf(other, place)), note]);
    entry.began = entry.notes[0].start.step;
    const { disagreements, metrics } = entry.incident;
    entry.incident = {
      ...entry.incident,
      ...headline(entry.notes, [...metrics, note.drop.metric]),
      system: place.track.id.system,
      start: stamp(entry.notes[0].start),
      disagreements: entry.notes[0] === note ? disagreementsOf(place, change) : disagreements,
    };
    this.#describe(entry);
  }

  #describe(entry: DropCase): void {
    const { drops, metrics, system } = entry.incident;
    const pages = system === null || this.#around.isQualityProven();
    const message =
      system === null ? agreementMessage(drops[0], metrics) : qualityMessage(drops[0], system, pages);
    this.#around.log.update(entry, { message, severity: pages ? 'page' : 'warn' });
  }
}
