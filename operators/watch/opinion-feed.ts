import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import { groupBy } from '../../lib/statistics/by-request.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import { covers, type FeedParts } from './feed.ts';
import type { Moment } from './moment.ts';
import type { Group } from './roster.ts';
import { type Ballot, claim, FEEDBACK_MEMORY, latestTime, type Settled, Settler } from './settler.ts';
import type { Shelf } from './shelves.ts';

const SIGNALS = ['thumbs', 'ratings'] as const;
type OpinionSignal = (typeof SIGNALS)[number];

/** A block is complete with this many texts outside its commonest grade. Fewer would waste the rare thumbs down. */
const LEAST_DISSENT = 2;
/** More texts of one grade add next to nothing, so the oldest leave. */
const MOST_ALIKE = 32;

interface OpinionBallot extends Ballot, Record<OpinionSignal, number> {}

/** A text in a block, with only its group's values. */
interface Graded extends Ballot {
  grade: number;
}

interface Block {
  version: string;
  texts: Graded[];
  requests: number;
}

/**
 * Thumbs and lone ratings. Whole requests gather in a block until it holds both liked and disliked texts, and
 * an observation is a metric's AUC within one block. Blocks share no request and close on their grades
 * alone, so their AUCs are independent and unbiased, whatever the share of thumbs that are up.
 */
export class OpinionFeed {
  readonly settler: Settler<OpinionBallot>;
  readonly #parts: FeedParts;
  readonly #blocks: Shelf<Block>;

  constructor(parts: FeedParts) {
    this.#parts = parts;
    this.#blocks = parts.shelves.shelf('local', 'block');
    const kind = { name: 'opinions', version: parts.roster.version, memory: FEEDBACK_MEMORY };
    this.settler = new Settler(parts.context, parts.shelves, kind, (settled) => this.#enter(settled));
  }

  add(opinion: Opinion, previous: Opinion | null, moment: Moment): void {
    const { roster } = this.#parts;
    const { id, about, time, thumb, rating, text } = opinion;
    const thumbs = thumb === null ? Number.NaN : Number(thumb === 'up');
    const ballot = { id, about: [about], time, values: roster.values(text), thumbs, ratings: rating };
    this.settler.add(opinion.request, ballot, previous ? roster.values(previous.text) : [], moment);
  }

  forget(recordId: string): void {
    for (const [key, block] of this.#blocks.entries) {
      const texts = block.texts.filter(({ about }) => !about.includes(recordId));
      if (texts.length < block.texts.length) this.#blocks.set(key, { ...block, texts });
    }
  }

  #enter({ ballots, moment, claimed }: Settled<OpinionBallot>): void {
    for (const signal of SIGNALS) {
      const graded = ballots.filter((ballot) => !Number.isNaN(ballot[signal]));
      for (const group of this.#parts.roster.groups) {
        const covered = graded.filter((ballot) => covers(ballot, group));
        if (covered.length === 0 || !claim(claimed, `${signal}/${group.key}`)) continue;
        const texts = covered.map(({ id, about, time, values, [signal]: grade }): Graded => {
          return {
            id,
            about,
            time,
            grade,
            values: values.slice(group.offset, group.offset + group.names.length),
          };
        });
        this.#gather(signal, group, texts, moment);
      }
    }
  }

  #gather(signal: OpinionSignal, group: Group, arrived: Graded[], moment: Moment): void {
    const { version } = this.#parts.roster;
    const key = `${signal}/${group.key}`;
    const saved = this.#blocks.entries.get(key);
    const held = saved?.version === version ? saved : { texts: [], requests: 0 };
    const byGrade = [...groupBy([...held.texts, ...arrived], ({ grade }) => String(grade)).values()];
    const grades = byGrade.map((alike) => alike.slice(-MOST_ALIKE));
    const block = { version, texts: grades.flat(), requests: held.requests + 1 };
    if (block.texts.length - Math.max(...grades.map(({ length }) => length)) < LEAST_DISSENT) {
      this.#blocks.set(key, block);
      return;
    }
    this.#blocks.delete(key);
    this.#observe(signal, group, block, moment);
  }

  #observe(signal: OpinionSignal, group: Group, { texts, requests }: Block, moment: Moment): void {
    const { monitors } = this.#parts;
    const track = monitors.track(signal, 'all', group);
    if (!track.begin(moment, latestTime(texts))) return;
    const pairs = texts.flatMap((liked) =>
      texts
        .filter(({ grade }) => grade < liked.grade)
        .map((disliked) => ({ liked, disliked, ids: [...new Set([...disliked.about, ...liked.about])] })),
    );
    for (let column = 0; column < group.names.length; column++) {
      let [compared, agreements] = [0, 0];
      for (const { liked, disliked, ids } of pairs) {
        const lead = liked.values[column] - disliked.values[column];
        if (Number.isNaN(lead)) continue;
        compared++;
        agreements += pickOfSpread(lead);
        track.offer(column, lead, ids);
      }
      if (compared > 0) track.observe(column, agreements / compared, requests);
    }
    if (track.isScanDue) monitors.scan(track);
  }
}
