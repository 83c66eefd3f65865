import { BEATS_BASELINE, QUALITY } from '../names.ts';
import type { SystemStanding } from '../summary/findings.ts';
import type { Summary } from '../summary/index.ts';
import { boundsOver, type Labels, labelled, type Series, seriesOver } from './series.ts';

const standings = ({ systems }: Summary): [Labels, SystemStanding][] =>
  labelled('system', systems).map(([labels, standing]) => [
    { ...labels, against: standing.against },
    standing,
  ]);

const perStanding = seriesOver(['system', 'against'], standings);
const winBounds = boundsOver(['system', 'against'], standings);
const perTraffic = seriesOver(['system'], ({ traffic }: Summary) => labelled('system', traffic));
const perThumbRate = seriesOver(['system'], ({ thumbs }: Summary) => labelled('system', thumbs.systems));
const perMean = seriesOver(['system', 'metric'], ({ traffic, metrics }: Summary) =>
  labelled('system', traffic)
    .flatMap(([labels, { means }]) => labelled('metric', means, labels))
    .filter(([{ metric }]) => Object.hasOwn(metrics, metric)),
);

/** How good is each system's output? */
export const SYSTEMS: Series<Summary>[] = [
  perTraffic('plumbline_system_texts_total', 'Texts measured.', (t) => t.texts),
  perTraffic(
    'plumbline_system_quality_ratio',
    'Predicted quality of the last thousand or so texts: P(preferred to a typical text).',
    (t) => t.means[QUALITY]?.recent,
  ),
  perTraffic(
    'plumbline_system_beats_baseline_ratio',
    "P(an output is preferred to the built-in baseline's summary), over the same texts.",
    (t) => t.means[BEATS_BASELINE]?.recent,
  ),
  perMean('plumbline_system_metric_mean', "A metric's mean over the same texts.", (m) => m.recent),
  perStanding('plumbline_system_win_ratio', 'The Bradley-Terry win rate in votes.', (s) => s.winRate),
  winBounds('plumbline_system_win_bound_ratio', "The ends of the win rate's 95% interval."),
  perStanding(
    'plumbline_system_length_controlled_win_ratio',
    'The win rate if both texts were equally long.',
    (s) => s.lengthControlled?.value,
  ),
  perStanding(
    'plumbline_system_predicted_win_ratio',
    "The win rate in the scorer's predictions, on all pairs.",
    (s) => s.predictedWinRate,
  ),
  perThumbRate('plumbline_system_thumbs_up_ratio', 'The share of thumbs that are up.', (t) => t.rate?.value),
];
