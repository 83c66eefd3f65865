import type { Vote } from '../../schemas/evidence.ts';
import { pickOfSpread } from '../retrain/findings/picks.ts';
import { covers, type FeedParts } from './feed.ts';
import type { Moment } from './moment.ts';
import type { Group } from './roster.ts';
import { type Ballot, FEEDBACK_MEMORY, latestTime, type Settled, Settler } from './settler.ts';

/** Its values are leads: how far each metric put the chosen text ahead. */
interface VoteBallot extends Ballot {
  segments: readonly string[];
  /** The lead by `quality`, which is how the scorer behind the `quality` alert proves itself. */
  qualityLead: number;
}

/** Votes. An observation is a metric's mean agreement with the decisive votes of one request. */
export class VoteFeed {
  readonly settler: Settler<VoteBallot>;
  readonly #parts: FeedParts;

  constructor(parts: FeedParts) {
    this.#parts = parts;
    const kind = { name: 'votes', version: parts.roster.version, memory: FEEDBACK_MEMORY };
    this.settler = new Settler(parts.context, parts.shelves, kind, (settled) => this.#enter(settled));
  }

  add(vote: Vote, previous: Vote | null, segments: readonly string[], moment: Moment): void {
    const { roster } = this.#parts;
    const leadsOf = (cast: Vote | null): number[] => (cast && !cast.targeted ? roster.leads(cast) : []);
    const { id, about, time, a, b, choice } = vote;
    const qualityLead = choice === 'a' ? a.quality - b.quality : b.quality - a.quality;
    const ballot = { id, about, time, values: leadsOf(vote), segments, qualityLead };
    this.settler.add(vote.request, ballot, leadsOf(previous), moment);
  }

  #enter({ ballots, moment, claim }: Settled<VoteBallot>): void {
    for (const group of this.#parts.roster.groups) {
      const covered = ballots.filter((ballot) => covers(ballot, group));
      if (covered.length === 0 || !claim(group.key)) continue;
      if (group.role === 'built-in') this.#prove(covered);
      const segments = ['all'];
      for (const ballot of covered) {
        for (const segment of ballot.segments) if (!segments.includes(segment)) segments.push(segment);
      }
      for (const segment of segments) {
        const within =
          segment === 'all' ? covered : covered.filter((ballot) => ballot.segments.includes(segment));
        this.#observe(group, segment, within, moment);
      }
    }
  }

  #observe(group: Group, segment: string, ballots: readonly VoteBallot[], moment: Moment): void {
    const { monitors } = this.#parts;
    const track = monitors.track('votes', segment, group);
    if (!track.begin(moment, latestTime(ballots))) return;
    for (let column = 0; column < group.names.length; column++) {
      const m = group.offset + column;
      let votes = 0;
      for (let i = 0; i < ballots.length; i++) if (!Number.isNaN(ballots[i].values[m])) votes++;
      if (votes === 0) continue;
      let agreements = 0;
      for (let i = 0; i < ballots.length; i++) {
        const lead = ballots[i].values[m];
        if (Number.isNaN(lead)) continue;
        const agreement = pickOfSpread(lead);
        agreements += agreement;
        track.file(column, Math.abs(lead), agreement, 1 / votes);
        track.offer(column, lead, ballots[i].about);
      }
      track.observe(column, agreements / votes, 1);
    }
    if (track.end()) monitors.scan(track);
  }

  #prove(ballots: readonly VoteBallot[]): void {
    const scored = ballots.filter(({ qualityLead }) => !Number.isNaN(qualityLead));
    const agreements = scored.reduce((sum, { qualityLead }) => sum + pickOfSpread(qualityLead), 0);
    if (scored.length > 0) this.#parts.monitors.proveQuality(agreements / scored.length);
  }
}
