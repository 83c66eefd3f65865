import type { Config } from '../../../schemas/config/index.ts';
import type { Evidence, Opinion } from '../../../schemas/evidence.ts';
import type { MetricId } from '../../../schemas/rows.ts';
import type { Analysis } from '../../../schemas/summary/index.ts';
import type { ModelFile } from '../../model/model-file.ts';
import { findFindings } from '../findings/index.ts';
import { type SegmentState, segmentVotes } from '../findings/segments.ts';
import { type FitState, fitWindows } from '../fit/index.ts';
import type { Chunk } from '../ledger/windows.ts';
import { codecsFor, type Generations } from '../store/codecs.ts';
import type { Codec } from '../store/database.ts';

export interface RefitJob extends Pick<Evidence, 'systems' | 'scores'> {
  config: Config;
  metrics: readonly MetricId[];
  generations: Generations;
  votes: Chunk[];
  opinions: Chunk[];
  /** The best model so far, which a new one has to match. */
  champion: ModelFile;
  segmentState: SegmentState | null;
  fitState: FitState | null;
  thorough: boolean;
  replay: boolean;
  time: number;
}

export interface RefitResult {
  analysis: Analysis;
  /** A model that has earned its promotion. */
  promoted: ModelFile | null;
  segmentState: SegmentState;
  fitState: FitState;
  /** The ids of what has left every window. */
  spentVotes: string[];
  spentOpinions: string[];
  /** The votes or opinions in the largest window. */
  size: number;
}

function unpack<T>(chunks: readonly Chunk[], codec: Codec<T>): T[] {
  const rows: T[] = [];
  for (const { bytes, lengths } of chunks) {
    let start = bytes.byteOffset;
    for (const length of lengths) {
      rows.push(codec.decode(Buffer.from(bytes.buffer, start, length)));
      start += length;
    }
  }
  return rows;
}

/** Thumbs and ratings have a window each, so that a flood of one does not push out the other. */
function latestOpinions(opinions: readonly Opinion[], window: number): Set<Opinion> {
  const newestFirst = opinions.toSorted((x, y) => y.time - x.time || y.arrival - x.arrival);
  return new Set([
    ...newestFirst.filter(({ thumb }) => thumb !== null).slice(0, window),
    ...newestFirst.filter(({ text }) => text.ratings.size > 0).slice(0, window),
  ]);
}

/** One refit: from the windows to a model and everything that the summary says of them. */
export async function analyse(job: RefitJob): Promise<RefitResult> {
  const { config, metrics, systems, scores, thorough, replay, time } = job;
  const codecs = codecsFor(job.generations);
  const votes = unpack(job.votes, codecs.vote);
  const opinions = unpack(job.opinions, codecs.opinion);
  const { segments, state: segmentState } = segmentVotes({ votes }, config, job.segmentState);
  const keptVotes = new Set([...segments.values()].flat());
  const keptOpinions = latestOpinions(opinions, config.retrain.window);
  const evidence: Evidence = {
    votes: votes.filter((vote) => keptVotes.has(vote)),
    opinions: opinions.filter((opinion) => keptOpinions.has(opinion)),
    systems,
    scores,
  };
  const shared = { config, metrics, evidence, segments };
  const fit = await fitWindows({
    ...shared,
    scoring: job.champion,
    state: job.fitState,
    thorough,
    replay,
    time,
  });
  const findings = findFindings({
    ...shared,
    outOfFold: fit.outOfFold,
    outOfFoldQuality: fit.outOfFoldQuality,
  });
  const merged = Object.entries(findings.segments).map(([name, found]) => [
    name,
    { ...found, ...fit.segments[name] },
  ]);
  return {
    analysis: { ...findings, segments: Object.fromEntries(merged), thumbFit: fit.thumbFit },
    promoted: fit.promote ? fit.model : null,
    segmentState,
    fitState: fit.state,
    spentVotes: votes.filter((vote) => !keptVotes.has(vote)).map(({ id }) => id),
    spentOpinions: opinions.filter((opinion) => !keptOpinions.has(opinion)).map(({ id }) => id),
    size: Math.min(config.retrain.window, Math.max(keptVotes.size, keptOpinions.size)),
  };
}
