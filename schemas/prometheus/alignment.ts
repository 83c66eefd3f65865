import type { MonitorStatus } from '../summary/alerts.ts';
import type { Segment, Summary } from '../summary/index.ts';
import { each, eachBound, type Labels, type Sample, type Series } from './series.ts';

function perSegment(samples: (segment: Segment, labels: Labels) => Sample[]): (summary: Summary) => Sample[] {
  return (summary) =>
    Object.entries(summary.segments).flatMap(([segment, found]) => samples(found, { segment }));
}

/** Adds each metric's family, so that a panel can pick out the user's own scores. */
function withFamily(samples: (summary: Summary) => Sample[]): (summary: Summary) => Sample[] {
  return (summary) =>
    samples(summary).map(([labels, value]) => {
      const { metric } = labels;
      const ours = metric === 'scorer' || metric === 'quality' ? 'model' : 'user';
      return [
        { ...labels, family: Object.hasOwn(summary.metrics, metric) ? summary.metrics[metric].family : ours },
        value,
      ];
    });
}

function perMonitor(value: (monitor: MonitorStatus) => Sample[1]): (summary: Summary) => Sample[] {
  return ({ monitors }) =>
    monitors.map((monitor) => {
      const { metric, segment, signal, system } = monitor;
      return [{ metric, segment, signal, system: system ?? '' }, value(monitor)];
    });
}

const BY_METRIC = ['segment', 'metric', 'family'];
const BY_MONITOR = ['metric', 'segment', 'signal', 'system'];

/** Do the metrics agree with people, and which of them explain the votes? */
export const ALIGNMENT: Series<Summary>[] = [
  {
    name: 'plumbline_agreement_ratio',
    type: 'gauge',
    labels: BY_METRIC,
    help: 'How often a metric ranks the chosen text higher, over the window; 0.5 is chance.',
    samples: withFamily(
      perSegment(({ agreement }, labels) => each('metric', agreement, ({ value }) => value, labels)),
    ),
  },
  {
    name: 'plumbline_agreement_bound_ratio',
    type: 'gauge',
    labels: [...BY_METRIC, 'bound'],
    help: "The ends of the agreement's 95% interval.",
    samples: withFamily(perSegment(({ agreement }, labels) => eachBound('metric', agreement, labels))),
  },
  {
    name: 'plumbline_shap_importance',
    type: 'gauge',
    labels: BY_METRIC,
    help: "A metric's mean absolute SHAP value on held-out votes, in log-odds.",
    samples: withFamily(perSegment(({ shap }, labels) => each('metric', shap, ({ raw }) => raw, labels))),
  },
  {
    name: 'plumbline_shap_share_ratio',
    type: 'gauge',
    labels: BY_METRIC,
    help: "A metric's share of all SHAP importance.",
    samples: withFamily(perSegment(({ shap }, labels) => each('metric', shap, ({ share }) => share, labels))),
  },
  {
    name: 'plumbline_shap_share_bound_ratio',
    type: 'gauge',
    labels: [...BY_METRIC, 'bound'],
    help: "The ends of the share's 95% interval.",
    samples: withFamily(perSegment(({ shap }, labels) => eachBound('metric', shap, labels))),
  },
  {
    name: 'plumbline_shap_direction',
    type: 'gauge',
    labels: BY_METRIC,
    help: 'From 1, when more of a metric wins votes, to -1, when it loses them.',
    samples: withFamily(
      perSegment(({ shap }, labels) => each('metric', shap, ({ direction }) => direction, labels)),
    ),
  },
  {
    name: 'plumbline_shap_family_importance',
    type: 'gauge',
    labels: ['segment', 'family'],
    help: "A family's SHAP importance, in log-odds.",
    samples: perSegment(({ families }, labels) => each('family', families, ({ raw }) => raw, labels)),
  },
  {
    name: 'plumbline_shap_family_share_ratio',
    type: 'gauge',
    labels: ['segment', 'family'],
    help: "A family's share of all SHAP importance; steadier than a single metric's.",
    samples: perSegment(({ families }, labels) => each('family', families, ({ share }) => share, labels)),
  },
  {
    name: 'plumbline_shap_family_direction',
    type: 'gauge',
    labels: ['segment', 'family'],
    help: "The direction of a family's metrics.",
    samples: perSegment(({ families }, labels) =>
      each('family', families, ({ direction }) => direction, labels),
    ),
  },
  {
    name: 'plumbline_window_votes',
    type: 'gauge',
    labels: ['segment'],
    help: "The votes in a segment's window at the last refit.",
    samples: ({ segments }) => each('segment', segments, ({ votes }) => votes),
  },
  {
    name: 'plumbline_model_accuracy_ratio',
    type: 'gauge',
    labels: ['segment'],
    help: 'Out-of-fold accuracy of the last refit.',
    samples: ({ segments }) => each('segment', segments, ({ accuracy }) => accuracy),
  },
  {
    name: 'plumbline_longer_wins_ratio',
    type: 'gauge',
    labels: ['segment'],
    help: 'The accuracy of always picking the longer text.',
    samples: ({ segments }) => each('segment', segments, ({ longerWins }) => longerWins),
  },
  {
    name: 'plumbline_model_auc',
    type: 'gauge',
    labels: ['segment'],
    help: 'Out-of-fold area under the ROC curve.',
    samples: ({ segments }) => each('segment', segments, ({ auc }) => auc),
  },
  {
    name: 'plumbline_model_log_loss',
    type: 'gauge',
    labels: ['segment'],
    help: 'Out-of-fold log loss.',
    samples: ({ segments }) => each('segment', segments, ({ logLoss }) => logLoss),
  },
  {
    name: 'plumbline_opinion_auc',
    type: 'gauge',
    labels: ['signal', 'metric', 'family'],
    help: "A metric's AUC against thumbs, or against ratings of lone texts; 0.5 is chance.",
    samples: withFamily((summary) =>
      (['thumbs', 'ratings'] as const).flatMap((signal) =>
        each('metric', summary[signal].auc, ({ value }) => value, { signal }),
      ),
    ),
  },
  {
    name: 'plumbline_opinion_auc_bound',
    type: 'gauge',
    labels: ['signal', 'metric', 'family', 'bound'],
    help: "The ends of that AUC's 95% interval.",
    samples: withFamily((summary) =>
      (['thumbs', 'ratings'] as const).flatMap((signal) =>
        eachBound('metric', summary[signal].auc, { signal }),
      ),
    ),
  },
  {
    name: 'plumbline_opinion_shap_share_ratio',
    type: 'gauge',
    labels: ['metric', 'family'],
    help: "A metric's share of SHAP importance in the model of thumbs and lone ratings.",
    samples: withFamily(({ thumbFit }) => each('metric', thumbFit?.importance, (share) => share)),
  },
  {
    name: 'plumbline_judge_coverage_ratio',
    type: 'gauge',
    labels: ['judge', 'of'],
    help: 'The share of texts, votes or thumbs that one of your scores covers.',
    samples: ({ judges }) =>
      Object.entries(judges).flatMap(([judge, { coverage }]) =>
        each('of', coverage, (share) => share, { judge }),
      ),
  },
  {
    name: 'plumbline_judge_lean_ratio',
    type: 'gauge',
    labels: ['judge', 'towards', 'picker'],
    help: 'How often a judge, and people on the same pairs, pick the longer or the first text.',
    samples: ({ judges }) =>
      (['longer', 'first'] as const).flatMap((towards) =>
        (['judge', 'people'] as const).flatMap((picker) =>
          each('judge', judges, (found) => found[towards]?.[picker].value, { towards, picker }),
        ),
      ),
  },
  {
    name: 'plumbline_incidents_open',
    type: 'gauge',
    labels: ['kind'],
    help: 'Open incidents.',
    samples: ({ alerts }) =>
      ['agreement', 'importance', 'quality', 'stale'].map((kind) => [
        { kind },
        alerts.filter((incident) => incident.kind === kind && incident.status === 'open').length,
      ]),
  },
  {
    name: 'plumbline_incident_open',
    type: 'gauge',
    labels: ['id', 'kind', 'severity', 'metric', 'segment', 'system'],
    help: '1 for each open incident; `metric` is the most affected one, or for `stale` what stopped.',
    samples: ({ alerts }) =>
      alerts
        .filter(({ status }) => status === 'open')
        .map(({ id, kind, severity, metrics, stopped, segment, system }) => [
          { id, kind, severity, metric: metrics[0] ?? stopped[0] ?? '', segment, system: system ?? '' },
          1,
        ]),
  },
  {
    name: 'plumbline_monitor_learning',
    type: 'gauge',
    labels: BY_MONITOR,
    help: "1 while a monitor's baseline is too short for it to fire.",
    samples: perMonitor(({ learning }) => learning),
  },
  {
    name: 'plumbline_monitor_baseline_ratio',
    type: 'gauge',
    labels: BY_MONITOR,
    help: "A monitor's baseline.",
    samples: perMonitor(({ baseline }) => baseline?.value),
  },
  {
    name: 'plumbline_monitor_detectable_drop_ratio',
    type: 'gauge',
    labels: BY_MONITOR,
    help: 'The smallest drop that a monitor can detect at its present rate of votes.',
    samples: perMonitor(({ detectableDrop }) => detectableDrop),
  },
  {
    name: 'plumbline_monitor_unproven',
    type: 'gauge',
    labels: BY_MONITOR,
    help: '1 for a score of yours that has a baseline and is not shown to beat chance.',
    samples: perMonitor(({ unproven, learning }) => (unproven && !learning) || null),
  },
];
