import type { Opinion, Vote } from '../../schemas/evidence.ts';
import type { EntryRow, MeasuredRow } from '../../schemas/rows.ts';
import type { Incident, MonitorStatus } from '../../schemas/summary/alerts.ts';
import type { Analysis } from '../../schemas/summary/index.ts';
import type { Context } from '../operator.ts';
import type { DropCase } from './drop-incidents.ts';
import { ImportanceWatch, OPINIONS } from './importance.ts';
import { IncidentLog } from './incident-log.ts';
import type { Moment } from './moment.ts';
import { Monitors } from './monitors.ts';
import { OpinionFeed } from './opinion-feed.ts';
import { Roster } from './roster.ts';
import type { Ballot, Settler } from './settler.ts';
import { Shelves } from './shelves.ts';
import { StaleWatch } from './stale.ts';
import { TextFeed } from './text-feed.ts';
import { VoteFeed } from './vote-feed.ts';

export interface Changes {
  local: EntryRow[];
  /** Baselines, incidents and acceptances: what must outlive the loss of the store. */
  durable: EntryRow[];
  /** Incidents that opened, changed or closed. */
  alerts: EntryRow[];
}

type Settling = Pick<Settler<Ballot>, 'advance' | 'tick' | 'flush' | 'forget'>;

/**
 * Monitors and incidents. The retrainer calls it in input order, and what it finds depends on that order
 * alone: restoring it from its saved rows equals never having stopped it.
 */
export class Watch {
  readonly #shelves: Shelves;
  readonly #now: Moment;
  readonly #log: IncidentLog;
  readonly #monitors: Monitors;
  readonly #importance: ImportanceWatch;
  readonly #stale: StaleWatch;
  readonly #votes: VoteFeed;
  readonly #opinions: OpinionFeed;
  readonly #texts: TextFeed;
  readonly #settlers: Settling[];

  /** `saved` is every row that `changes` has given, or after a lost store only the durable ones. */
  constructor(context: Context, saved: ReadonlyMap<string, string>) {
    const shelves = new Shelves(saved);
    const log = new IncidentLog(shelves, context.log);
    // Steps carry on from the last incident's, so that what follows a lost store comes after it.
    const step = Math.max(0, ...log.cases.map(({ fired, closed }) => Math.max(fired, closed)));
    const now = shelves.cell('local', 'now', { step, atVote: 0, time: 0 });
    const roster = new Roster(context, shelves);
    this.#shelves = shelves;
    this.#now = now;
    this.#log = log;
    this.#importance = new ImportanceWatch(context, shelves, log, roster.version);
    this.#stale = new StaleWatch(context, shelves, log, now);
    const onChange = (entry: DropCase): void => {
      if (entry.incident.kind === 'agreement') this.#importance.follow(entry);
    };
    this.#monitors = new Monitors(context, shelves, roster, { log, now, onChange });
    const parts = { context, shelves, roster, monitors: this.#monitors };
    this.#votes = new VoteFeed(parts);
    this.#opinions = new OpinionFeed(parts);
    this.#texts = new TextFeed(parts);
    this.#settlers = [this.#votes.settler, this.#opinions.settler, this.#texts.settler];
    this.#monitors.incidents.review();
    this.#importance.review(now);
    shelves.seal();
  }

  /** A new comparison or output, once it is scored. */
  record(row: MeasuredRow): void {
    const moment = this.#step(row.time);
    this.#stale.record(row);
    if (!row.targeted) this.#texts.add(row, moment);
  }

  /** Feedback has brought these scores or verdicts, whether or not anyone has voted on its record. */
  scores(names: Iterable<string>, time: number): void {
    this.#advance(time);
    this.#stale.scores(names, time);
  }

  /** A vote has joined; or, with `previous`, it has changed or a late score has reached its pair. */
  vote(vote: Vote, previous: Vote | null, segments: readonly string[], atVote: number): void {
    this.#advance(vote.time);
    this.#now.atVote = atVote;
    const moment = this.#step(vote.time);
    if (!previous) {
      this.#stale.feedback('votes', vote.time);
      this.#importance.count('all');
      for (const segment of segments) if (segment !== 'all') this.#importance.count(segment);
    }
    // A targeted vote still has to take the place of a random one that it replaces.
    if (!vote.targeted || previous) this.#votes.add(vote, previous, segments, moment);
  }

  /** Likewise for a thumb, or a rating of one text. */
  opinion(opinion: Opinion, previous: Opinion | null): void {
    const moment = this.#step(opinion.time);
    if (!previous) {
      this.#stale.feedback('opinions', opinion.time);
      this.#importance.count(OPINIONS);
    }
    this.#opinions.add(opinion, previous, moment);
  }

  refit(analysis: Analysis, atVote: number, time: number): void {
    this.#stale.refit();
    this.#importance.refit(analysis, { step: this.#now.step, atVote, time });
    this.#monitors.incidents.review();
  }

  /** Someone has chosen another scoring model, so its predecessor's agreement is no baseline for it. */
  modelPinned(): void {
    this.#monitors.relearnScorer();
  }

  /** About once a second, in a live pipeline. */
  tick(): void {
    for (const settler of this.#settlers) settler.tick();
    this.#stale.look();
  }

  /** At the end of a replay. */
  finish(): void {
    for (const settler of this.#settlers) settler.flush();
    this.#monitors.scanAll();
    this.#stale.look();
  }

  /** Removes a deleted record's id everywhere. Its part in a sum stays. */
  forget(recordId: string): void {
    for (const holder of [...this.#settlers, this.#opinions, this.#monitors, this.#log])
      holder.forget(recordId);
  }

  /** Takes the present state as the new normal. False if no such incident is open. */
  accept(incidentId: string, reason: string): boolean {
    const entry = this.#log.get(incidentId);
    if (entry?.incident.status !== 'open') return false;
    const { kind } = entry.incident;
    if (kind === 'stale') this.#stale.accept(entry, reason);
    else if (kind === 'importance') this.#importance.close(entry, this.#now, reason);
    else this.#monitors.incidents.accept(entry as DropCase, reason);
    return true;
  }

  /** Oldest first. */
  incidents(): Incident[] {
    return this.#log.cases.map(({ incident }) => incident);
  }

  monitors(): MonitorStatus[] {
    return this.#monitors.statuses();
  }

  /** What has changed since the last call. */
  changes(): Changes {
    const [local, durable] = [this.#shelves.drain('local'), this.#shelves.drain('durable')];
    return { local, durable, alerts: this.#log.drainAlerts() };
  }

  #advance(time: number): void {
    if (time <= this.#now.time) return;
    this.#now.time = time;
    this.#stale.advance();
    for (const settler of this.#settlers) settler.advance(time);
  }

  #step(time: number): Moment {
    this.#advance(time);
    const { atVote, time: latest } = this.#now;
    return { step: ++this.#now.step, atVote, time: latest };
  }
}
