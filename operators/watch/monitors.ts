import type { MonitorStatus, Signal } from '../../schemas/summary/alerts.ts';
import { isTier } from '../../schemas/tiers.ts';
import type { Context } from '../operator.ts';
import type { Pool } from './budget.ts';
import { DropIncidents, type DropSurroundings } from './drop-incidents.ts';
import type { Place } from './drop-notes.ts';
import type { Group, Roster } from './roster.ts';
import { poolOf, ruleFor, strideOf } from './rules.ts';
import { detectableDrop, errorsAboveChance, type Rule } from './scan.ts';
import { isSegmentInUse } from './segments.ts';
import type { Shelves } from './shelves.ts';
import { addObservation, CHANCE, COUNT, estimateOf, FIELDS, REQUESTS, type Tally } from './tally.ts';
import { discardTrack, LONGEST_WINDOW, openTrackShelves, Track, type TrackShelves } from './track.ts';

/** The frozen scorer is proven once it is this many errors above chance, on at least this many requests. */
const PROOF = { errors: 3, requests: 100 };

/** Every `agreement` and `quality` monitor, and the budget that they share. */
export class Monitors {
  readonly incidents: DropIncidents;
  readonly #context: Context;
  readonly #roster: Roster;
  readonly #shelves: TrackShelves;
  readonly #tracks: Track[] = [];
  /** By group, and then by segment or system. */
  readonly #index: Record<Signal, Map<string, Map<string, Track>>> = {
    votes: new Map(),
    thumbs: new Map(),
    ratings: new Map(),
    texts: new Map(),
  };
  readonly #poolSizes: Record<Pool, number> = { primary: 0, secondary: 0, quality: 0, importance: 0 };
  readonly #proof: { version: string; tally: Tally };

  constructor(
    context: Context,
    shelves: Shelves,
    roster: Roster,
    around: Pick<DropSurroundings, 'log' | 'now' | 'onChange'>,
  ) {
    this.#context = context;
    this.#roster = roster;
    this.#shelves = openTrackShelves(shelves);
    const unproven = { version: roster.quality.versions[0], tally: new Float64Array(FIELDS) };
    this.#proof = shelves.cell('local', 'proof', unproven);
    if (this.#proof.version !== unproven.version) Object.assign(this.#proof, unproven);
    const saved = [...this.#shelves.states.entries.values(), ...this.#shelves.baselines.entries.values()];
    for (const { id } of saved.sort((a, b) => a.order - b.order)) {
      if (isSegmentInUse(id.segment, context.config))
        this.track(id.signal, id.system ?? id.segment, roster.group(id.group));
      else discardTrack(id, this.#shelves);
    }
    this.incidents = new DropIncidents({
      ...around,
      places: () => this.#tracks.flatMap((track) => this.#placesOf(track)),
      isQualityProven: () => this.#isQualityProven(),
    });
  }

  /** `scope` is a segment or, for texts, a system. */
  track(signal: Signal, scope: string, group: Group): Track {
    const scopes = this.#index[signal].get(group.key) ?? new Map<string, Track>();
    const known = scopes.get(scope);
    if (known) return known;
    const where = signal === 'texts' ? { segment: 'all', system: scope } : { segment: scope, system: null };
    const id = { signal, ...where, group: group.key };
    // Split another way, `low` holds other pairs.
    const split = isTier(id.segment) ? `/${this.#context.config.segments}` : '';
    const versions = group.versions.map((version) => version + split);
    const track = new Track(id, versions, strideOf(group.role), this.#shelves);
    this.#index[signal].set(group.key, scopes.set(scope, track));
    this.#tracks.push(track);
    this.#poolSizes[poolOf(id, group.role)] += group.names.length;
    return track;
  }

  scan(track: Track): void {
    const places = this.#placesOf(track);
    const rule = this.#ruleFor(track);
    for (const place of places) this.incidents.check(place, rule);
    track.review(rule.sideOf);
  }

  /** At the end of a replay, the last few observations get their scan too. */
  scanAll(): void {
    for (const track of this.#tracks) this.scan(track);
  }

  /** Takes one request's agreement between `quality` and the votes. */
  proveQuality(agreement: number): void {
    addObservation(this.#proof.tally, 0, agreement, 1);
  }

  /** Starts the monitors of our scorer's predictions afresh. */
  relearnScorer(): void {
    for (const track of this.#index.votes.get('scorer')?.values() ?? []) {
      track.restart(0);
      track.secure();
    }
    this.incidents.review();
  }

  forget(recordId: string): void {
    for (const track of this.#tracks) track.forget(recordId);
  }

  statuses(): MonitorStatus[] {
    const statuses = this.#tracks.flatMap((track) => {
      const rule = this.#ruleFor(track);
      return this.#placesOf(track).map((place) => this.#statusOf(place, rule));
    });
    // Without references or a baseline summarizer, the metrics that need one have nothing to learn from.
    return statuses.flatMap((status) => status ?? []);
  }

  #isQualityProven(): boolean {
    const { tally } = this.#proof;
    return tally[COUNT] >= PROOF.requests && errorsAboveChance(tally) > PROOF.errors;
  }

  #placesOf(track: Track): Place[] {
    const group = this.#roster.group(track.id.group);
    return group.names.map((_, column) => ({ track, group, column }));
  }

  #ruleFor(track: Track): Rule {
    const { role } = this.#roster.group(track.id.group);
    return ruleFor(track, role, this.#poolSizes[poolOf(track.id, role)], this.#context.config);
  }

  #statusOf({ track, group, column }: Place, rule: Rule): MonitorStatus | null {
    const { signal, segment, system } = track.id;
    const { alarm } = track.monitors[column];
    const held = track.baseline(column);
    if (held[COUNT] === 0 && group.names.length > 1) return null;
    const tally = alarm?.before ?? held;
    const learning = tally[COUNT] < rule.leastBaseline;
    const baseline = learning ? null : estimateOf(tally);
    const coming = track.pace > 0 ? this.#context.config.watch.horizon / track.pace : tally[COUNT];
    const isUsers = group.role === 'score' || group.role === 'verdict';
    const beatsChance = tally[COUNT] >= 20 && estimateOf(tally).low > CHANCE;
    return {
      kind: signal === 'texts' ? 'quality' : 'agreement',
      metric: group.names[column],
      segment,
      signal,
      system,
      severity: signal !== 'texts' || this.#isQualityProven() ? 'page' : 'warn',
      learning,
      requests: held[REQUESTS],
      baseline,
      detectableDrop: learning ? null : detectableDrop(tally, Math.min(coming, LONGEST_WINDOW), rule),
      unproven: isUsers && segment === 'all' && !beatsChance,
      incident: alarm?.incident ?? null,
    };
  }
}
