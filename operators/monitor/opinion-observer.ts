import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import type { CachedTable } from '../../lib/state/cached-table.ts';
import { groupBy } from '../../lib/statistics/by-request.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import type { Group } from './monitored-metrics.ts';
import { covers, type ObserverParts } from './observer.ts';
import {
  type ClosedSession,
  FEEDBACK_MEMORY,
  type Item,
  latestTime,
  markObserved,
  SessionWindow,
} from './session-window.ts';

const SIGNALS = ['thumbs', 'ratings'] as const;
type OpinionSignal = (typeof SIGNALS)[number];

/** A block is complete with this many texts outside its commonest grade. Fewer would waste the rare thumbs down. */
const LEAST_MINORITY = 2;
/** More texts of one grade add next to nothing, so the oldest leave. */
const MOST_ALIKE = 32;

interface OpinionItem extends Item, Record<OpinionSignal, number> {}

/** A text in a block, with only its group's values. */
interface Graded extends Item {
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
export class OpinionObserver {
  readonly sessions: SessionWindow<OpinionItem>;
  readonly #parts: ObserverParts;
  readonly #blocks: CachedTable<Block>;

  constructor(parts: ObserverParts) {
    this.#parts = parts;
    this.#blocks = parts.tables.cachedTable('monitor/block');
    const kind = { name: 'opinions', version: parts.monitored.version, memory: FEEDBACK_MEMORY };
    this.sessions = new SessionWindow(parts.context, parts.tables, kind, (session) => this.#enter(session));
  }

  add(opinion: Opinion, previous: Opinion | null, position: StreamPosition): void {
    const { monitored } = this.#parts;
    const { id, about, time, thumb, rating, text } = opinion;
    const thumbs = thumb === null ? Number.NaN : Number(thumb === 'up');
    const item = { id, about: [about], time, values: monitored.values(text), thumbs, ratings: rating };
    this.sessions.add(opinion.request, item, previous ? monitored.values(previous.text) : [], position);
  }

  forget(recordId: string): void {
    for (const [key, block] of this.#blocks.entries) {
      const texts = block.texts.filter(({ about }) => !about.includes(recordId));
      if (texts.length < block.texts.length) this.#blocks.set(key, { ...block, texts });
    }
  }

  #enter({ items, position, observedBy }: ClosedSession<OpinionItem>): void {
    for (const signal of SIGNALS) {
      const graded = items.filter((item) => !Number.isNaN(item[signal]));
      for (const group of this.#parts.monitored.groups) {
        const covered = graded.filter((item) => covers(item, group));
        if (covered.length === 0 || !markObserved(observedBy, `${signal}/${group.key}`)) continue;
        const texts = covered.map(({ id, about, time, values, [signal]: grade }): Graded => {
          return {
            id,
            about,
            time,
            grade,
            values: values.slice(group.offset, group.offset + group.names.length),
          };
        });
        this.#gather(signal, group, texts, position);
      }
    }
  }

  #gather(signal: OpinionSignal, group: Group, arrived: Graded[], position: StreamPosition): void {
    const version = group.versions.join();
    const key = `${signal}/${group.key}`;
    const saved = this.#blocks.entries.get(key);
    const held = saved?.version === version ? saved : { texts: [], requests: 0 };
    const byGrade = [...groupBy([...held.texts, ...arrived], ({ grade }) => String(grade)).values()];
    const grades = byGrade.map((alike) => alike.slice(-MOST_ALIKE));
    const block = { version, texts: grades.flat(), requests: held.requests + 1 };
    if (block.texts.length - Math.max(...grades.map(({ length }) => length)) < LEAST_MINORITY) {
      this.#blocks.set(key, block);
      return;
    }
    this.#blocks.delete(key);
    this.#observe(signal, group, block, position);
  }

  #observe(signal: OpinionSignal, group: Group, { texts, requests }: Block, position: StreamPosition): void {
    const { monitors } = this.#parts;
    const history = monitors.history(signal, 'all', group);
    if (!history.begin(position, latestTime(texts))) return;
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
        history.offerExample(column, lead, ids);
      }
      if (compared > 0) history.observe(column, agreements / compared, requests);
    }
    if (history.isScanDue) monitors.scan(history);
  }
}
