// The summary's conclusions in plain words. The page and the terminal output both start with them.

import { UNKNOWN } from '../../schemas/names.ts';
import type { Incident } from '../../schemas/summary/alerts.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { TIERS } from '../../schemas/tiers.ts';
import { count, decimal, finePercent, percent, plural } from './format.ts';
import {
  FAMILIAR,
  type Grade,
  type GradedMetric,
  gradedByBestSignal,
  gradedMetrics,
  isRecommendable,
  isUserScore,
  LENGTHS,
  onePerFamily,
  openIncidents,
} from './grades.ts';

/** Text whose names are marked, so that the page can show them as code and the terminal as plain text. */
export type Phrase = string | { name: string } | readonly Phrase[];

export interface Verdict {
  headline: Phrase;
  alarmed: boolean;
  lines: { label: string; text: Phrase }[];
}

const MOST_NAMED = 4;
const AND = new Intl.ListFormat('en-GB');

function joined(items: Phrase[], unnamed = 0): Phrase {
  const all = unnamed > 0 ? [...items, `${count(unnamed)} more`] : items;
  // ListFormat takes only strings, so it is given the items' indexes.
  return AND.formatToParts(Object.keys(all)).map(({ type, value }) =>
    type === 'element' ? all[Number(value)] : value,
  );
}

function withFigure({ metric, signal, estimate, grade }: GradedMetric): Phrase {
  const figure = signal === 'votes' ? percent(estimate.value) : `AUC ${decimal(estimate.value)} on ${signal}`;
  return [{ name: metric }, grade === 'fell' ? ' (has fallen)' : ` (${figure})`];
}

/** What an incident is about, as a sentence without its figures. */
export function incidentTitle(incident: Incident): Phrase {
  const { kind, severity, metrics, system, segment, slice, cause, stopped } = incident;
  if (slice.rater !== undefined) return ['The feedback of rater ', { name: slice.rater }, ' has changed'];
  const shown = metrics.slice(0, 2).map((name) => ({ name }));
  const names = joined(shown, metrics.length - shown.length);
  const parts = Object.entries(slice).filter(([key]) => kind !== 'quality' || key !== 'system');
  const within: Phrase = [
    segment === 'all' ? '' : [' in segment ', { name: segment }],
    parts.length === 0 ? '' : [' for ', joined(parts.map(([key, name]) => [`${key} `, { name }]))],
  ];
  if (severity === 'info') return ['A note', metrics.length > 0 ? [' on ', names] : '', within];
  if (kind === 'shift') return [names, metrics.length === 1 ? ' has' : ' have', ' shifted', within];
  if (kind === 'quality')
    return ['The predicted quality of ', { name: system ?? UNKNOWN }, ' has fallen', within];
  if (kind === 'importance') return ['The weight of ', names, ' in people’s choices has moved', within];
  if (kind === 'stale') {
    const feeds = stopped.map((feed): Phrase => (feed === 'values' ? ['values of ', names] : feed));
    return ['No more ', joined(feeds), ' are arriving'];
  }
  if (cause === 'harder-pairs') return ['Pairs have become harder for ', names, ' to tell apart', within];
  return [names, metrics.length === 1 ? ' agrees' : ' agree', ' with people less than before', within];
}

function headlineOf(summary: Summary, graded: GradedMetric[], open: Incident[]): Phrase {
  if (open.length > 0) return [incidentTitle(open[0]), '.'];
  if (graded.length === 0) {
    const nothing = summary.votes.joined + summary.opinions.joined === 0;
    return `${nothing ? 'There is no' : 'There is too little'} human feedback yet to say which metrics to trust.`;
  }
  const agreeing = graded.filter(({ grade }) => grade === 'agrees');
  const best = agreeing.find(isRecommendable);
  if (!best) {
    const lengthAgrees = agreeing.some(({ metric }) => LENGTHS.includes(metric));
    return `No metric${lengthAgrees ? ' but length' : ''} is shown to agree well with people yet.`;
  }
  const figure =
    best.signal === 'votes' ? `, on ${percent(best.estimate.value)} of votes` : `’s ${best.signal}`;
  return [{ name: best.metric }, ' agrees best with people', figure, '.'];
}

/** The user's own scores are always named, ahead of any built-in metric. */
function named(summary: Summary, graded: GradedMetric[], builtIns: GradedMetric[]): Phrase {
  const own = graded.filter((row) => isUserScore(summary, row.metric)).slice(0, MOST_NAMED);
  const shown = [...own, ...builtIns.slice(0, Math.max(2, MOST_NAMED - own.length))];
  return [joined(shown.map(withFigure), graded.length - shown.length), '.'];
}

function trustLines(summary: Summary, graded: GradedMetric[]): Verdict['lines'] {
  const groups: [string, Grade[]][] = [
    ['Trust', ['agrees']],
    ['Weak', ['weak']],
    ['Don’t trust', ['fell', 'chance']],
    ['Reversed', ['reversed']],
    ['Unclear', ['unsure']],
  ];
  return groups.flatMap(([label, grades]) => {
    const members = grades.flatMap((grade) => graded.filter((row) => row.grade === grade));
    if (members.length === 0) return [];
    const builtIns = members.filter((row) => !isUserScore(summary, row.metric));
    if (label === 'Reversed') {
      const worstFirst = onePerFamily(summary, builtIns.reverse());
      return { label, text: ['People prefer less of ', named(summary, members, worstFirst)] };
    }
    if (label === 'Trust') return { label, text: named(summary, members, onePerFamily(summary, builtIns)) };
    // Among the metrics that did badly, name the commonly used ones first.
    const isFamiliar = (row: GradedMetric): number => Number(FAMILIAR.includes(row.metric));
    builtIns.sort((x, y) => isFamiliar(y) - isFamiliar(x));
    return { label, text: named(summary, members, builtIns) };
  });
}

/** How well length alone predicts the feedback, which is the baseline that a metric must beat. */
function lengthLine(known: GradedMetric[]): Verdict['lines'] {
  const strength = ({ estimate }: GradedMetric): number => Math.max(estimate.value, 1 - estimate.value);
  const [length] = known
    .filter(({ metric }) => LENGTHS.includes(metric))
    .sort((x, y) => strength(y) - strength(x));
  if (!length) return [];
  const { low, high } = length.estimate;
  if (low <= 0.5 && high >= 0.5)
    return [{ label: 'Length', text: 'People show no preference for longer or shorter texts.' }];
  const better = known.filter(
    (other) =>
      isRecommendable(other) &&
      other.grade !== 'fell' &&
      other.signal === length.signal &&
      other.estimate.low > strength(length),
  ).length;
  const comparison =
    better === 0 ? 'No metric clearly beats' : plural(better, 'metric clearly beats', 'metrics clearly beat');
  const text = [
    `People favour ${low > 0.5 ? 'longer' : 'shorter'} texts: `,
    withFigure(length),
    `. ${comparison} length alone.`,
  ];
  return [{ label: 'Length', text }];
}

function bySegment(summary: Summary): Phrase | null {
  const leaders = TIERS.flatMap((segment): Phrase[] => {
    const graded = gradedMetrics(summary, 'votes', segment).filter(isRecommendable);
    const best = graded.find((row) => row.grade === 'agrees');
    return graded.length === 0 ? [] : [[`${segment} quality: `, best ? withFigure(best) : 'none']];
  });
  return leaders.length === 0
    ? null
    : ['Best at ', leaders.map((leader, index) => [index > 0 ? '; ' : '', leader]), '.'];
}

function changes({ alerts, monitors }: Summary, open: Incident[]): Phrase {
  if (open.length > 0) {
    const others =
      open.length > 1 ? ` ${plural(open.length - 1, 'more incident is', 'more incidents are')} open.` : '';
    return open[0].message + others;
  }
  const closed = alerts.filter(({ severity }) => severity !== 'info').length;
  if (closed > 0) return `No incident is open; ${count(closed)} recovered or accepted.`;
  if (alerts.length > 0) return `Nothing that needs action; ${plural(alerts.length, 'note')}.`;
  const watching = monitors.filter((monitor) => !monitor.learning).length;
  if (watching === 0) return 'Too early to say: no monitor has a baseline yet.';
  return `Nothing that ${watching === 1 ? 'the one monitor' : `the ${count(watching)} monitors`} with a baseline could detect.`;
}

function scorer({ segments: { all }, model }: Summary): Phrase {
  const starter = model.starter
    ? ' Scores come from the starter model, which was not trained on your votes.'
    : '';
  if (all.accuracy === null) return `Not measured on your votes yet.${starter}`;
  const baseline = `picking the longer text gets ${finePercent(all.longerWins)}`;
  return `Plumbline’s model predicts ${finePercent(all.accuracy)} of unseen votes; ${baseline}.${starter}`;
}

function evidence({ segments: { all }, votes, thumbs, ratings }: Summary): Phrase {
  const windowed = all.votes < votes.joined ? 'The latest ' : '';
  const amounts = [
    all.votes > 0 && windowed + plural(all.votes, 'vote'),
    thumbs.count > 0 && plural(thumbs.count, 'thumb'),
    ratings.count > 0 && plural(ratings.count, 'rating'),
  ].filter((amount) => amount !== false);
  if (amounts.length === 0) return 'Add a choice to comparisons, or a thumb or ratings to outputs.';
  const margins = Object.values(all.agreement ?? {})
    .map(({ low, high }) => (high - low) / 2)
    .sort((x, y) => x - y);
  if (margins.length === 0) return [joined(amounts), '. ', all.tooFew ?? ''];
  const margin = margins[margins.length >> 1];
  const enough = margin <= 0.05 ? 'enough to say' : 'enough only for a rough answer';
  return [
    joined(amounts),
    `: ${enough}. A metric’s percentage is its agreement with the votes, typically to ±${(margin * 100).toFixed(1)} points; chance is 50%.`,
  ];
}

export function verdictOf(summary: Summary): Verdict {
  const open = openIncidents(summary);
  const known = gradedByBestSignal(summary);
  const graded = known.filter(isRecommendable);
  const segments = bySegment(summary);
  const changed = { label: 'Changed', text: changes(summary, open) };
  const lines = [
    ...(open.length > 0 ? [changed] : []),
    ...trustLines(summary, graded),
    ...lengthLine(known),
    ...(segments ? [{ label: 'By segment', text: segments }] : []),
    ...(open.length > 0 ? [] : [changed]),
    { label: 'Scorer', text: scorer(summary) },
    { label: 'Evidence', text: evidence(summary) },
  ];
  return { headline: headlineOf(summary, known, open), alarmed: open.length > 0, lines };
}

/** Warnings that limit how far the figures can be trusted. */
export function caveatsOf({ simulated, refits, gaps, records }: Summary): string[] {
  return [
    simulated && 'Simulated traffic: no person and no real model had a part in these texts, votes or scores.',
    refits.error !== null && `The latest refit failed, so the analysis may be out of date: ${refits.error}`,
    gaps.length > 0 &&
      'The store was rebuilt from topics that no longer held all the input, so counts are too low.',
    records.rejected > records.read / 20 &&
      `${percent(records.rejected / records.read)} of the records were rejected, and are in none of these figures.`,
  ].filter((caveat) => caveat !== false);
}
