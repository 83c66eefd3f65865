import type { SegmentState } from '../../../lib/evaluation/segments.ts';
import type { ModelFile } from '../../../lib/preference-model/model-file.ts';
import type { Config } from '../../../schemas/config/index.ts';
import { messageOf } from '../../../schemas/errors/index.ts';
import type { Analysis, HistoryPoint, Summary } from '../../../schemas/summary/index.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { RefitJob, RefitResult } from './analyse.ts';

const HISTORY_POINTS = 240;

/** Rest at least this many times as long as the last refit took: after new votes, and after traffic alone. */
const REST_AFTER_VOTES = 4;
const REST_AFTER_TRAFFIC = 100;

/** How far the ledger had come when a refit began. */
export interface Mark {
  changes: number;
  accepted: number;
  atVote: number;
  time: number;
}

interface Saved extends Omit<Summary['refits'], 'behind'> {
  /** Where the last good refit began, and where the last one did. */
  covered: Pick<Mark, 'changes' | 'accepted'>;
  tried: number;
  size: number;
  fitState: RefitJob['fitState'];
  history: HistoryPoint[];
}

function historyPoint({ segments: { all }, thumbs }: Analysis, { time, atVote }: Mark): HistoryPoint | null {
  const values = (estimates: Record<string, { value: number }> | null): Record<string, number> =>
    Object.fromEntries(Object.entries(estimates ?? {}).map(([name, { value }]) => [name, value]));
  const thumbAuc = values(thumbs.auc);
  if (all.agreement === null && Object.keys(thumbAuc).length === 0) return null;
  const { accuracy, importance, agreement } = all;
  return { time, atVote, accuracy, importance: importance ?? {}, agreement: values(agreement), thumbAuc };
}

function withoutRemovedSegments(analysis: Analysis | null, { segmentTags }: Config): Analysis | null {
  const isKept = (name: string): boolean =>
    !name.includes('=') || segmentTags.some((tag) => name.startsWith(`${tag}=`));
  const kept = Object.entries(analysis?.segments ?? {}).filter(([name]) => isKept(name));
  return analysis && { ...analysis, segments: Object.fromEntries(kept) };
}

/** When to refit, what to hand over, and what the refits have found. */
export class Refits {
  analysis: Analysis | null;
  readonly #ledger: Ledger;
  readonly #saved: Saved;
  #restingSince: number;
  #rest = 0;

  constructor(ledger: Ledger) {
    const { store, context } = ledger.books;
    const none = {
      done: 0,
      failed: 0,
      error: null,
      time: null,
      seconds: null,
      tried: 0,
      size: 0,
      fitState: null,
    };
    const json = store.read<string | null>('refits', null);
    this.#ledger = ledger;
    this.#saved = json ? JSON.parse(json) : { ...none, covered: { changes: 0, accepted: 0 }, history: [] };
    this.analysis = withoutRemovedSegments(JSON.parse(store.read('analysis', 'null')), context.config);
    // Settings or metrics may have changed since the store was last open, so its analysis is made again.
    if (this.#saved.done > 0) this.#saved.covered.accepted = -1;
    this.#restingSince = context.now();
  }

  get history(): HistoryPoint[] {
    return this.#saved.history;
  }

  status(): Summary['refits'] {
    const { done, failed, error, time, seconds, covered } = this.#saved;
    const { changes, records } = this.#ledger.books.counts;
    const behind = changes !== covered.changes || records.accepted !== covered.accepted;
    return { done, failed, error, time, seconds, behind };
  }

  isDue(): boolean {
    const { counts, context } = this.#ledger.books;
    const { votes, interval } = context.config.retrain;
    const { tried, size, covered } = this.#saved;
    const enough = counts.changes - tried >= Math.max(votes, size / 2);
    if (context.replay || enough) return enough;
    const rest = this.#rest * (counts.changes === covered.changes ? REST_AFTER_TRAFFIC : REST_AFTER_VOTES);
    return this.status().behind && context.now() - this.#restingSince >= Math.max(interval, rest);
  }

  /** What a refit needs beside the windows, and the mark to take its result in at. */
  begin(champion: ModelFile, segmentState: SegmentState | null, thorough: boolean): [RefitJob, Mark] {
    const { store, counts, context } = this.#ledger.books;
    const { config, metrics, replay } = context;
    const time = replay ? counts.watermark : context.now();
    const job = {
      config,
      metrics,
      replay,
      champion,
      generations: store.generations,
      systems: this.#ledger.tallies.snapshot(),
      scores: [...counts.scores],
      segmentState,
      fitState: this.#saved.fitState,
      thorough,
      time,
    };
    const { changes, records, feedback } = counts;
    return [job, { changes, accepted: records.accepted, atVote: feedback.votes.joined, time }];
  }

  succeed(result: RefitResult, mark: Mark): void {
    const { store, context } = this.#ledger.books;
    const saved = this.#saved;
    const changed = mark.changes !== saved.covered.changes;
    this.analysis = result.analysis;
    const point = historyPoint(result.analysis, mark);
    if (point && changed) saved.history.push(point);
    // A replay's last refit is thorough, so it takes the place of a lighter one on the same votes.
    else if (point && context.replay) saved.history.splice(-1, 1, point);
    // Thinning the older half keeps the whole past in view, and the recent past in detail.
    if (saved.history.length > HISTORY_POINTS) {
      saved.history = saved.history.filter((_, i) => i % 2 === 0 || i >= HISTORY_POINTS / 2);
    }
    Object.assign(saved, { covered: mark, size: result.size, fitState: result.fitState, error: null });
    saved.done += 1;
    if (!context.replay) {
      Object.assign(saved, { time: context.now(), seconds: (context.now() - mark.time) / 1000 });
      store.meta.put('analysis', JSON.stringify(result.analysis));
    }
    this.#end(mark);
  }

  fail(error: unknown, mark: Mark): void {
    this.#saved.failed += 1;
    this.#saved.error = messageOf(error);
    this.#ledger.books.context.log.error(
      { cause: this.#saved.error },
      'The refit failed; the last good model goes on scoring.',
    );
    this.#end(mark);
  }

  #end(mark: Mark): void {
    const { store, context } = this.#ledger.books;
    this.#saved.tried = mark.changes;
    if (context.replay) return;
    this.#restingSince = context.now();
    this.#rest = this.#restingSince - mark.time;
    store.meta.put('refits', JSON.stringify(this.#saved));
  }
}
