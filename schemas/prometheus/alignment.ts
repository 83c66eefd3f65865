import { QUALITY, SCORER } from '../names.ts';
import type { Auc } from '../summary/findings.ts';
import type { Segment, Summary } from '../summary/index.ts';
import { boundsOver, type Labels, labelled, type Series, seriesOver } from './series.ts';

/** Adds each metric's family as a label, so that a panel can pick out the user's own scores. */
function byMetric<T>(
  { metrics }: Summary,
  record: Record<string, T> | null | undefined,
  labels: Labels = {},
): [Labels, T][] {
  return Object.entries(record ?? {}).map(([metric, entry]) => {
    const fallback = metric === SCORER || metric === QUALITY ? 'model' : 'user';
    const family = Object.hasOwn(metrics, metric) ? metrics[metric].family : fallback;
    return [{ ...labels, metric, family }, entry];
  });
}

const segments = (summary: Summary): [Labels, Segment][] => labelled('segment', summary.segments);

function bySegmentAndMetric<T>(
  pick: (segment: Segment) => Record<string, T> | null,
): (summary: Summary) => [Labels, T][] {
  return (summary) =>
    segments(summary).flatMap(([labels, segment]) => byMetric(summary, pick(segment), labels));
}

const agreements = bySegmentAndMetric((segment) => segment.agreement);
const importances = bySegmentAndMetric((segment) => segment.shap);
const aucs = (summary: Summary): [Labels, Auc][] =>
  (['thumbs', 'ratings'] as const).flatMap((signal) => byMetric(summary, summary[signal].auc, { signal }));

const BY_METRIC = ['segment', 'metric', 'family'];
const perSegment = seriesOver(['segment'], segments);
const perAgreement = seriesOver(BY_METRIC, agreements);
const perImportance = seriesOver(BY_METRIC, importances);
const perAuc = seriesOver(['signal', 'metric', 'family'], aucs);
const agreementBounds = boundsOver(BY_METRIC, agreements);
const shareBounds = boundsOver(BY_METRIC, importances);
const aucBounds = boundsOver(['signal', 'metric', 'family'], aucs);
const perFamily = seriesOver(['segment', 'family'], (summary: Summary) =>
  segments(summary).flatMap(([labels, { families }]) => labelled('family', families, labels)),
);
const perMonitor = seriesOver(['metric', 'segment', 'signal', 'system'], ({ monitors }: Summary) =>
  monitors.map((monitor) => {
    const { metric, segment, signal, system } = monitor;
    return [{ metric, segment, signal, system: system ?? '' }, monitor];
  }),
);

/** Do the metrics agree with people, and which of them explain the votes? */
export const ALIGNMENT: Series<Summary>[] = [
  perAgreement(
    'plumbline_agreement_ratio',
    'How often a metric ranks the chosen text higher, over the window; 0.5 is chance.',
    (a) => a.value,
  ),
  agreementBounds('plumbline_agreement_bound_ratio', "The ends of the agreement's 95% interval."),
  perImportance(
    'plumbline_shap_importance',
    "A metric's mean absolute SHAP value on held-out votes, in log-odds.",
    (i) => i.raw,
  ),
  perImportance('plumbline_shap_share_ratio', "A metric's share of all SHAP importance.", (i) => i.share),
  shareBounds('plumbline_shap_share_bound_ratio', "The ends of the share's 95% interval."),
  perImportance(
    'plumbline_shap_direction',
    'From 1, when more of a metric wins votes, to -1, when it loses them.',
    (i) => i.direction,
  ),
  perFamily('plumbline_shap_family_importance', "A family's SHAP importance, in log-odds.", (f) => f.raw),
  perFamily(
    'plumbline_shap_family_share_ratio',
    "A family's share of all SHAP importance; steadier than a single metric's.",
    (f) => f.share,
  ),
  perFamily('plumbline_shap_family_direction', "The direction of a family's metrics.", (f) => f.direction),
  perSegment('plumbline_window_votes', "The votes in a segment's window at the last refit.", (s) => s.votes),
  perSegment('plumbline_model_accuracy_ratio', 'Out-of-fold accuracy of the last refit.', (s) => s.accuracy),
  perSegment(
    'plumbline_longer_wins_ratio',
    'The accuracy of always picking the longer text.',
    (s) => s.longerWins,
  ),
  perSegment('plumbline_model_auc', 'Out-of-fold area under the ROC curve.', (s) => s.auc),
  perSegment('plumbline_model_log_loss', 'Out-of-fold log loss.', (s) => s.logLoss),
  perAuc(
    'plumbline_opinion_auc',
    "A metric's AUC against thumbs, or against ratings of lone texts; 0.5 is chance.",
    (auc) => auc.value,
  ),
  aucBounds('plumbline_opinion_auc_bound', "The ends of that AUC's 95% interval."),
  {
    name: 'plumbline_opinion_shap_share_ratio',
    type: 'gauge',
    labels: ['metric', 'family'],
    help: "A metric's share of SHAP importance in the model of thumbs and lone ratings.",
    samples: (summary) => byMetric(summary, summary.thumbFit?.importance),
  },
  {
    name: 'plumbline_judge_coverage_ratio',
    type: 'gauge',
    labels: ['judge', 'of'],
    help: 'The share of texts, votes or thumbs that one of your scores covers.',
    samples: ({ judges }) =>
      labelled('judge', judges).flatMap(([labels, { coverage }]) => labelled('of', coverage, labels)),
  },
  {
    name: 'plumbline_judge_lean_ratio',
    type: 'gauge',
    labels: ['judge', 'towards', 'picker'],
    help: 'How often a judge, and people on the same pairs, pick the longer or the first text.',
    samples: ({ judges }) =>
      labelled('judge', judges)
        .flatMap(([labels, { longer, first }]) => labelled('towards', { longer, first }, labels))
        .flatMap(([labels, bias]) =>
          labelled('picker', { judge: bias?.judge.value, people: bias?.people.value }, labels),
        ),
  },
  perMonitor(
    'plumbline_monitor_learning',
    "1 while a monitor's baseline is too short for it to fire.",
    (m) => m.learning,
  ),
  perMonitor('plumbline_monitor_baseline_ratio', "A monitor's baseline.", (m) => m.baseline?.value),
  perMonitor(
    'plumbline_monitor_detectable_drop_ratio',
    'The smallest drop that a monitor can detect at its present rate of votes.',
    (m) => m.detectableDrop,
  ),
  perMonitor(
    'plumbline_monitor_unproven',
    '1 for a score of yours that has a baseline and is not shown to beat chance.',
    (m) => (m.unproven && !m.learning) || null,
  ),
];
