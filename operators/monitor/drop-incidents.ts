import type { Alarm } from '../../lib/detectors/history.ts';
import { type Change, findChange, hasRecovered, type Rule } from '../../lib/detectors/scan.ts';
import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { CHANCE } from '../../lib/detectors/tally.ts';
import type { Severity } from '../../schemas/summary/alerts.ts';
import {
  type DropDetail,
  type DropIncident,
  detailOf,
  disagreementsOf,
  hasSameCause,
  isDetailOf,
  kindOf,
  type MonitorRef,
  setDetails,
} from './drop-details.ts';
import type { IncidentLog } from './incident-log.ts';
import { dropMessage } from './messages.ts';
import { checkMix, sliceOf, streamOf } from './mix-check.ts';
import { isUserJudge } from './monitored-metrics.ts';
import type { SliceMonitors } from './slice-monitors.ts';
import { RATER } from './strata.ts';

/** A drop belongs to an incident if a split at that incident's start has this much of its best evidence. */
const SAME_CHANGE = 0.4;
/** An open incident's estimates are renewed each time the evidence has grown by this factor. */
const RENEWAL = 1.1;

const SEVERITIES: readonly Severity[] = ['page', 'warn', 'info'];

export interface DropDependencies {
  log: IncidentLog;
  now: Readonly<StreamPosition>;
  monitors(): MonitorRef[];
  slices: SliceMonitors;
  isQualityProven(): boolean;
  /** The built-in metrics whose agreement pages. */
  paging: readonly string[];
  /** Called when an incident opens, and when it closes. */
  onChange(entry: DropIncident): void;
}

const alarmOf = ({ history, column }: MonitorRef): Alarm | null => history.monitors[column].alarm;

/** Turns the alarms of single monitors into `agreement` and `quality` incidents: one for each change. */
export class DropIncidents {
  readonly #dependencies: DropDependencies;

  constructor(dependencies: DropDependencies) {
    this.#dependencies = dependencies;
  }

  check(monitor: MonitorRef, rule: Rule): void {
    const alarm = alarmOf(monitor);
    if (alarm) {
      this.#updateAlarm(monitor, alarm, rule);
      return;
    }
    const change = findChange(monitor.history, monitor.column, rule);
    const detail = change && checkMix(monitor, change, rule, this.#dependencies);
    if (detail) this.#raise(monitor, change, detail, rule);
  }

  /** Each named metric starts a new baseline everywhere, from what it has seen since the incident fired. */
  accept(entry: DropIncident, reason: string): void {
    const { kind, metrics, system } = entry.incident;
    const named = this.#dependencies.monitors().filter((monitor) => {
      const alarm = alarmOf(monitor);
      if (alarm) return alarm.incident === entry.incident.id;
      const isItsKind = (kind === 'agreement') === (monitor.history.id.signal !== 'texts');
      return (
        isItsKind && (monitor.history.id.system ?? system) === system && metrics.includes(monitor.metric)
      );
    });
    for (const monitor of named) this.#resetBaseline(monitor, Math.max(entry.fired, entry.began));
    this.#close(entry, named, reason);
  }

  /** Closes the incidents whose monitors have all been reset, and updates the severity of the rest. */
  review(): void {
    const { log, slices } = this.#dependencies;
    for (const entry of (['agreement', 'quality', 'shift'] as const).flatMap((kind) =>
      log.openOf<DropDetail[]>(kind),
    )) {
      if (this.#membersOf(entry).length === 0 && !slices.holdsOpen(entry.incident.id))
        this.#close(entry, [], 'Its metrics, its segment or the scoring model were replaced.');
      else if (entry.incident.kind === 'quality' && this.#severityOfAll(entry) !== entry.incident.severity)
        this.describe(entry);
    }
  }

  #membersOf({ incident }: DropIncident): MonitorRef[] {
    return this.#dependencies.monitors().filter((monitor) => alarmOf(monitor)?.incident === incident.id);
  }

  #resetBaseline({ history, column }: MonitorRef, step: number): void {
    history.restart(column, undefined, history.buckets.find(({ start }) => start.step >= step)?.from);
  }

  #close(entry: DropIncident, changed: readonly MonitorRef[], reason: string | null): void {
    for (const history of new Set(changed.map((monitor) => monitor.history))) history.checkpoint();
    const { log, now, slices } = this.#dependencies;
    log.close(entry, now, reason);
    slices.close(entry.incident.id, reason === null ? now.step : null);
    this.#dependencies.onChange(entry);
  }

  #raise(monitor: MonitorRef, change: Change, detail: DropDetail, rule: Rule): void {
    const { log, now, slices } = this.#dependencies;
    const { history, column } = monitor;
    const { start, from } = history.buckets[change.split];
    const kind = kindOf(detail.drop);
    const related = (log.all as DropIncident[]).filter(
      ({ incident }) =>
        incident.kind === kind &&
        incident.system === history.id.system &&
        incident.cause !== 'mix' &&
        !(RATER in incident.slice),
    );
    const explains = (entry: DropIncident): boolean => this.#explains(entry, monitor, change, rule);
    const known =
      related.findLast((entry) => !entry.incident.closed && explains(entry)) ??
      (log.all as DropIncident[]).findLast((entry) => hasSameCause(entry, detail, now.step)) ??
      related.findLast(explains);
    if (known?.incident.closed) {
      // A slow monitor has only now noticed a change that is already dealt with.
      if (known.incident.status === 'accepted')
        this.#resetBaseline(monitor, Math.max(known.fired, start.step));
      else history.restart(column, change.before);
    } else {
      const entry = known ?? log.open<DropDetail[]>(kind, start, now, []);
      const { side, before, after, evidence } = change;
      const { entered } = history;
      const alarm = { incident: entry.incident.id, side, before, after, evidence };
      history.monitors[column].alarm = { ...alarm, beganAt: from, firedAt: entered, renewedAt: entered };
      const wasAgreement = known?.incident.kind === 'agreement';
      this.#record(entry, monitor, change, detail);
      const place = {
        stream: streamOf(monitor),
        column: monitor.group.versions[column],
        slice: sliceOf(monitor),
      };
      if (monitor.group.role !== 'built-in' && history.id.segment === 'all')
        slices.addKnown({ ...place, side: -side, incident: entry.incident.id, from: start.step });
      if (!wasAgreement) this.#dependencies.onChange(entry);
    }
    history.checkpoint();
  }

  /** Whether the change is the one that the incident is about. */
  #explains(entry: DropIncident, monitor: MonitorRef, change: Change, rule: Rule): boolean {
    const { incident, began, fired, closed } = entry;
    const { history, column } = monitor;
    const start = history.buckets[change.split].start.step;
    const isNamed = incident.metrics.includes(monitor.metric);
    if (!incident.closed && (isNamed || start <= fired)) return true;
    // One of the user's scores is never ignored because of an incident that did not name it.
    if (incident.closed && isUserJudge(monitor.group) && !isNamed) return false;
    if (incident.status === 'recovered' && start >= closed) return false;
    const split = history.buckets.findLastIndex((bucket) => bucket.start.step <= began);
    const weaker = { ...rule, threshold: SAME_CHANGE * change.evidence, minDrop: 0 };
    return split >= 0 && findChange(history, column, weaker, split, split + 1) !== null;
  }

  #updateAlarm(monitor: MonitorRef, alarm: Alarm, rule: Rule): void {
    const { history, column } = monitor;
    const entry = this.#dependencies.log.get<DropDetail[]>(alarm.incident);
    // The incident is missing or closed only where a lost store's `state` topic lagged behind it.
    if (!entry || entry.incident.closed || hasRecovered(history, column, alarm, rule)) {
      history.restart(column, alarm.before);
      history.checkpoint();
      if (entry && !entry.incident.closed) this.closeIfRecovered(entry);
      return;
    }
    const stronger = { ...rule, threshold: RENEWAL * alarm.evidence, sideOf: () => alarm.side };
    const last = history.buckets.findLastIndex(({ from }) => from < alarm.firedAt);
    const change = findChange(history, column, stronger, 0, last);
    if (!change) return;
    const { before, after, evidence } = change;
    const beganAt = history.buckets[change.split].from;
    Object.assign(alarm, { before, after, evidence, beganAt, renewedAt: history.entered });
    history.checkpoint();
    this.#record(entry, monitor, change, detailOf(monitor, change));
  }

  /** Adds or renews one monitor's drop. */
  #record(entry: DropIncident, monitor: MonitorRef, change: Change, detail: DropDetail): void {
    detail.coincides ??= entry.details.find((other) => isDetailOf(other, monitor))?.coincides;
    const others = entry.details.filter((other) => !isDetailOf(other, monitor));
    setDetails(entry, [...others, detail], detail, () => disagreementsOf(monitor, change));
    this.describe(entry);
  }

  /** Slow monitors would hold it open for long. They are reset, and fire again if they are still down. */
  closeIfRecovered(entry: DropIncident): void {
    const members = this.#membersOf(entry);
    const first = entry.details.find(({ followed }) => !followed);
    const isLeading = (monitor: MonitorRef): boolean =>
      (first && isDetailOf(first, monitor)) ||
      (isUserJudge(monitor.group) && monitor.history.id.segment === 'all');
    if (members.some(isLeading) || this.#dependencies.slices.holdsOpen(entry.incident.id)) return;
    for (const monitor of members) monitor.history.restart(monitor.column, alarmOf(monitor)?.before);
    this.#close(entry, members, null);
  }

  describe(entry: DropIncident): void {
    const { details, incident } = entry;
    const isUnproven = incident.kind === 'quality' && !this.#dependencies.isQualityProven();
    const message = dropMessage(details[0], incident.metrics, isUnproven);
    this.#dependencies.log.update(entry, { severity: this.#severityOfAll(entry), message });
  }

  /** Built-in metrics that fall along with a judge add nothing to the urgency. */
  #severityOfAll({ details }: DropIncident): Severity {
    const severities = details
      .filter(({ rank, drop }) => drop.again || rank === details[0].rank)
      .map((detail) => this.#severityOf(detail));
    return SEVERITIES.find((one) => severities.includes(one)) as Severity;
  }

  #severityOf({ drop, rank, severity, coincides }: DropDetail): Severity {
    if (drop.measure === 'quality' && !drop.again)
      return this.#dependencies.isQualityProven() && !coincides ? 'page' : 'warn';
    if (severity) return severity;
    if (drop.cause === 'harder-pairs' && !coincides) return 'info';
    const pages = rank === 0 || this.#dependencies.paging.includes(drop.metric);
    return pages && (!coincides || drop.after.value < CHANCE + 0.03) ? 'page' : 'warn';
  }
}
