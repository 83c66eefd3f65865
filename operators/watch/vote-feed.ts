import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import type { Vote } from '../../schemas/evidence.ts';
import { covers, type FeedParts } from './feed.ts';
import type { Moment } from './moment.ts';
import type { Group } from './roster.ts';
import { isSegmentInUse } from './segments.ts';
import { type Ballot, claim, FEEDBACK_MEMORY, latestTime, type Settled, Settler } from './settler.ts';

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
    const { id, about, time, a, b, choice } = vote;
    const qualityLead = choice === 'a' ? a.quality - b.quality : b.quality - a.quality;
    const ballot = { id, about, time, values: this.#leadsOf(vote), segments, qualityLead };
    this.settler.add(vote.request, ballot, this.#leadsOf(previous), moment);
  }

  #enter({ ballots, moment, claimed }: Settled<VoteBallot>): void {
    const { config } = this.#parts.context;
    for (const group of this.#parts.roster.groups) {
      const covered = ballots.filter((ballot) => covers(ballot, group));
      if (covered.length === 0 || !claim(claimed, group.key)) continue;
      if (group.role === 'built-in') this.#prove(covered);
      const segments = ['all'];
      for (const ballot of covered) {
        for (const segment of ballot.segments)
          if (!segments.includes(segment) && isSegmentInUse(segment, config)) segments.push(segment);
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
    track.observeVotes(ballots, group.offset);
    if (track.isScanDue) monitors.scan(track);
  }

  #leadsOf(vote: Vote | null): number[] {
    return vote && !vote.targeted ? this.#parts.roster.leads(vote) : [];
  }

  #prove(ballots: readonly VoteBallot[]): void {
    const scored = ballots.filter(({ qualityLead }) => !Number.isNaN(qualityLead));
    const agreements = scored.reduce((sum, { qualityLead }) => sum + pickOfSpread(qualityLead), 0);
    if (scored.length > 0) this.#parts.monitors.proveQuality(agreements / scored.length);
  }
}
