import { MetricSpace } from '../../lib/metrics/metric-space.ts';
import type { Analysis, Summary } from '../../schemas/summary/index.ts';
import type { Watch } from '../watch/watch.ts';
import type { Ledger } from './ledger/ledger.ts';
import type { Refits } from './refit/refits.ts';
import type { Roster } from './roster.ts';

export function summaryOf(
  { books, waiting, tallies }: Ledger,
  refits: Refits,
  roster: Roster,
  watch: Watch,
): Summary {
  const { counts, context } = books;
  const { config } = context;
  const { accepted, duplicate, rejected } = counts.records;
  const { metrics } = new MetricSpace(context.metrics, counts.scores, config.lowerIsBetter);
  const traffic = [...tallies.snapshot()].map(([system, { texts, means }]) => [
    system,
    { texts, means: Object.fromEntries(means) },
  ]);
  return {
    format: 1,
    simulated: false,
    profile: config.profile,
    segmentedBy: config.segments,
    features: config.features,
    records: { read: accepted + duplicate + rejected, accepted, duplicate, rejected },
    rejections: Object.fromEntries([...counts.rejections].sort(([x], [y]) => (x < y ? -1 : 1))),
    votes: waiting.counts('votes'),
    opinions: waiting.counts('opinions'),
    lateScores: waiting.counts('lateScores'),
    gaps: counts.gaps,
    alerts: watch.incidents(),
    ...roster.status(),
    refits: refits.status(),
    ...(refits.analysis as Analysis),
    metrics: Object.fromEntries(metrics.map(({ name, family, version }) => [name, { family, version }])),
    traffic: Object.fromEntries(traffic),
    history: refits.history,
    monitors: watch.monitors(),
  };
}
