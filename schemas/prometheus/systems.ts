import type { SystemStanding } from '../summary/findings.ts';
import type { Summary } from '../summary/index.ts';
import { each, type Labels, type Sample, type Series } from './series.ts';

function perStanding(
  value: (standing: SystemStanding) => Sample[1],
  labels: Labels = {},
): (summary: Summary) => Sample[] {
  return ({ systems }) =>
    Object.entries(systems).map(([system, standing]) => [
      { system, against: standing.against, ...labels },
      value(standing),
    ]);
}

/** How good is each system's output? */
export const SYSTEMS: Series<Summary>[] = [
  {
    name: 'plumbline_system_texts_total',
    type: 'counter',
    labels: ['system'],
    help: 'Texts measured.',
    samples: ({ traffic }) => each('system', traffic, ({ texts }) => texts),
  },
  {
    name: 'plumbline_system_quality_ratio',
    type: 'gauge',
    labels: ['system'],
    help: 'Predicted quality of the last thousand or so texts: P(preferred to a typical text).',
    samples: ({ traffic }) => each('system', traffic, ({ means }) => means.quality?.recent),
  },
  {
    name: 'plumbline_system_beats_baseline_ratio',
    type: 'gauge',
    labels: ['system'],
    help: "P(an output is preferred to the built-in baseline's summary), over the same texts.",
    samples: ({ traffic }) => each('system', traffic, ({ means }) => means.beats_baseline?.recent),
  },
  {
    name: 'plumbline_system_metric_mean',
    type: 'gauge',
    labels: ['system', 'metric'],
    help: "A metric's mean over the same texts.",
    samples: ({ traffic, metrics }) =>
      Object.entries(traffic)
        .flatMap(([system, { means }]) => each('metric', means, ({ recent }) => recent, { system }))
        .filter(([{ metric }]) => Object.hasOwn(metrics, metric)),
  },
  {
    name: 'plumbline_system_win_ratio',
    type: 'gauge',
    labels: ['system', 'against'],
    help: 'The Bradley-Terry win rate in votes.',
    samples: perStanding(({ winRate }) => winRate),
  },
  {
    name: 'plumbline_system_win_bound_ratio',
    type: 'gauge',
    labels: ['system', 'against', 'bound'],
    help: "The ends of the win rate's 95% interval.",
    samples: (summary) =>
      (['low', 'high'] as const).flatMap((bound) =>
        perStanding((standing) => standing[bound], { bound })(summary),
      ),
  },
  {
    name: 'plumbline_system_length_controlled_win_ratio',
    type: 'gauge',
    labels: ['system', 'against'],
    help: 'The win rate if both texts were equally long.',
    samples: perStanding(({ lengthControlled }) => lengthControlled?.value),
  },
  {
    name: 'plumbline_system_predicted_win_ratio',
    type: 'gauge',
    labels: ['system', 'against'],
    help: "The win rate in the scorer's predictions, on all pairs.",
    samples: perStanding(({ predictedWinRate }) => predictedWinRate),
  },
  {
    name: 'plumbline_system_thumbs_up_ratio',
    type: 'gauge',
    labels: ['system'],
    help: 'The share of thumbs that are up.',
    samples: ({ thumbs }) => each('system', thumbs.systems, ({ rate }) => rate?.value),
  },
];
