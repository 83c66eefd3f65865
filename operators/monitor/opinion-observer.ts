import type { History } from '../../lib/detectors/history.ts';
import { pickOfSpread } from '../../lib/evaluation/picks.ts';
import { countBy, groupBy, mean, mostCommonFirst } from '../../lib/statistics/aggregates.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import { UNKNOWN } from '../../schemas/names.ts';
import type { StatefulContext } from '../operator.ts';
import type { DropMonitors } from './drop-monitors.ts';
import {
  type ClosedSession,
  covers,
  FEEDBACK_MEMORY,
  type Item,
  type Observer,
  SessionWindow,
} from './session-window.ts';
import { NO_STRATA, RATER, SYSTEM, strataOf } from './strata.ts';

const SIGNALS = ['thumbs', 'ratings'] as const;

/** A block is complete with this many texts outside its commonest grade. Fewer would waste the rare thumbs down. */
const LEAST_MINORITY = 2;
/** More texts of one grade add next to nothing, so the oldest leave. */
const MOST_ALIKE = 32;

interface OpinionItem extends Item, Record<(typeof SIGNALS)[number], number> {}

/** A text in a block, with only its group's values. */
interface Graded extends Item {
  grade: number;
}

interface Block {
  version: string;
  texts: Graded[];
  requests: number;
}

type ChangedOpinion = { opinion: Opinion; previous: Opinion | null };

/** Observes each metric's AUC among the texts of a complete block. */
function observeBlock(history: History, { texts, requests }: Block): void {
  const pairs = texts.flatMap((liked) =>
    texts
      .filter(({ grade }) => grade < liked.grade)
      .map((disliked) => ({ liked, disliked, ids: [...new Set([...disliked.about, ...liked.about])] })),
  );
  for (let column = 0; column < history.monitors.length; column++) {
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
}

/** For each text outside the commonest grade, each metric's AUC against the texts of other grades. */
function placementsIn({ texts }: Block): Graded[] {
  const [commonest] = mostCommonFirst(countBy(texts, ({ grade }) => [String(grade)]));
  const minority = texts.filter(({ grade }) => String(grade) !== commonest).slice(0, MOST_ALIKE);
  return minority.map((text) => {
    const others = texts.filter(({ grade }) => grade !== text.grade);
    const aucOf = (value: number, column: number): number =>
      mean(
        others
          .map((other) => pickOfSpread((value - other.values[column]) * (text.grade - other.grade)))
          .filter(Number.isFinite),
      );
    return { ...text, values: text.values.map(aucOf) };
  });
}

/**
 * Thumbs and lone ratings. Whole requests gather in a block until it holds both liked and disliked texts, and
 * an observation is a metric's AUC within one block. Blocks share no request and close on their grades
 * alone, so their AUCs are independent and unbiased, whatever the share of thumbs that are up.
 */
export function opinionObserver(context: StatefulContext, monitors: DropMonitors): Observer<ChangedOpinion> {
  const { monitored } = monitors;
  const blocks = context.state.cachedTable<Block>('monitor/block');

  /** Adds one request's texts to the block under `key`, and returns the block if that completes it. */
  function addToBlock(key: string, version: string, arrived: Graded[]): Block | null {
    const saved = blocks.entries.get(key);
    const held = saved?.version === version ? saved : { texts: [], requests: 0 };
    const byGrade = [...groupBy([...held.texts, ...arrived], ({ grade }) => grade).values()];
    const grades = byGrade.map((alike) => alike.slice(-MOST_ALIKE));
    const block = { version, texts: grades.flat(), requests: held.requests + 1 };
    const minority = block.texts.length - Math.max(...grades.map(({ length }) => length));
    if (minority < LEAST_MINORITY) blocks.set(key, block);
    else blocks.delete(key);
    return minority < LEAST_MINORITY ? null : block;
  }

  function observe({ items, position, isNewTo }: ClosedSession<OpinionItem>): void {
    // Blocks are few, unless they are left by scores that have been retired.
    if (blocks.entries.size > SIGNALS.length * monitored.groups.length)
      for (const key of blocks.entries.keys())
        if (!monitored.groups.some((group) => key.endsWith(`/${group.key}`))) blocks.delete(key);
    for (const signal of SIGNALS) {
      for (const group of monitored.groups) {
        const key = `${signal}/${group.key}`;
        const covered = items.filter((item) => !Number.isNaN(item[signal]) && covers(item, group));
        if (covered.length === 0 || !isNewTo(key)) continue;
        const texts = covered.map(({ id, about, time, values, strata, [signal]: grade }): Graded => {
          const own = values.slice(group.offset, group.offset + group.names.length);
          return { id, about, time, grade, strata, values: own };
        });
        const block = addToBlock(key, group.versions.join(), texts);
        if (!block) continue;
        for (const { about, strata = NO_STRATA, values } of placementsIn(block))
          monitors.slices.observe(
            monitors.stream(signal, group),
            { position, cluster: position.step, ids: about, strata },
            values,
          );
        monitors.observe(signal, 'all', group, block.texts, position, (history) =>
          observeBlock(history, block),
        );
      }
    }
  }

  const kind = { name: 'opinions', columns: () => monitored.columns, memory: FEEDBACK_MEMORY };
  const sessions = new SessionWindow(context, kind, observe);
  return {
    sessions,
    add({ opinion, previous }, position): void {
      const { id, about, time, thumb, rating, text } = opinion;
      const thumbs = thumb === null ? Number.NaN : Number(thumb === 'up');
      const strata = strataOf(opinion, [SYSTEM, text.system ?? UNKNOWN], [RATER, opinion.rater]);
      const item = {
        id,
        about: [about],
        time,
        values: monitored.values(text),
        thumbs,
        ratings: rating,
        strata,
      };
      sessions.add(opinion.request, item, previous ? monitored.values(previous.text) : [], position);
    },
    forget(recordId: string): void {
      for (const [key, block] of blocks.entries) {
        const texts = block.texts.filter(({ about }) => !about.includes(recordId));
        if (texts.length < block.texts.length) blocks.set(key, { ...block, texts });
      }
    },
  };
}
