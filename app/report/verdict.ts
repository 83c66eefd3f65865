// What the numbers come to, in plain words. The page and the terminal both open with it.

import type { Incident } from '../../schemas/summary/alerts.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import { TIERS } from '../../schemas/tiers.ts';
import { count, decimal, finePercent, percent, plural } from './format.ts';
import {
  bestKnownStandings,
  FAMILIAR,
  type Grade,
  isCandidate,
  isUsers,
  LENGTHS,
  onePerFamily,
  openIncidents,
  type Standing,
  standingsOf,
} from './standings.ts';

/** Words, with the names in them kept apart so that each medium can set them in its own way. */
export type Phrase = string | { name: string } | readonly Phrase[];

export interface Verdict {
  headline: Phrase;
  alarmed: boolean;
  lines: { label: string; text: Phrase }[];
}

const NAMED = 4;

function joined(items: Phrase[], unnamed = 0): Phrase {
  const all = unnamed > 0 ? [...items, `${count(unnamed)} more`] : items;
  return all.map((item, index) => [index === 0 ? '' : index === all.length - 1 ? ' and ' : ', ', item]);
}

export function listed(names: readonly string[], most = NAMED): Phrase {
  return joined(
    names.slice(0, most).map((name) => ({ name })),
    names.length - most,
  );
}

function withFigure({ metric, signal, estimate, grade }: Standing): Phrase {
  const figure = signal === 'votes' ? percent(estimate.value) : `AUC ${decimal(estimate.value)} on ${signal}`;
  return [{ name: metric }, grade === 'fell' ? ' (has fallen)' : ` (${figure})`];
}

/** What an incident is about, as a sentence without its figures. */
export function incidentTitle({ kind, metrics, system, segment, cause, stopped }: Incident): Phrase {
  const names = listed(metrics, 2);
  const within = segment === 'all' ? '' : [' in segment ', { name: segment }];
  if (kind === 'quality') return ['The predicted quality of ', { name: system ?? 'unknown' }, ' has fallen'];
  if (kind === 'importance') return ['The weight of ', names, ' in people’s choices has moved', within];
  if (kind === 'stale') {
    const feeds = stopped.map((feed): Phrase => (feed === 'values' ? ['values of ', names] : feed));
    return ['No more ', joined(feeds), ' are arriving'];
  }
  if (cause === 'harder-pairs') return ['Pairs have become harder for ', names, ' to tell apart', within];
  return [names, metrics.length === 1 ? ' agrees' : ' agree', ' with people less than before', within];
}

function headlineOf(summary: Summary, standings: Standing[], open: Incident[]): Phrase {
  if (open.length > 0) return [incidentTitle(open[0]), '.'];
  if (standings.length === 0) {
    const nothing = summary.votes.joined + summary.opinions.joined === 0;
    return `${nothing ? 'There is no' : 'There is too little'} human feedback yet to say which metrics to trust.`;
  }
  const agreeing = standings.filter(({ grade }) => grade === 'agrees');
  const best = agreeing.find(isCandidate);
  if (!best) {
    const lengthAgrees = agreeing.some(({ metric }) => LENGTHS.includes(metric));
    return `No metric${lengthAgrees ? ' but length' : ''} is shown to agree well with people yet.`;
  }
  const figure =
    best.signal === 'votes' ? `, on ${percent(best.estimate.value)} of votes` : `’s ${best.signal}`;
  return [{ name: best.metric }, ' agrees best with people', figure, '.'];
}

/** The user's own scores are always named, ahead of any built-in metric. */
function named(summary: Summary, standings: Standing[], builtIns: Standing[]): Phrase {
  const own = standings.filter((standing) => isUsers(summary, standing.metric)).slice(0, NAMED);
  const shown = [...own, ...builtIns.slice(0, Math.max(2, NAMED - own.length))];
  return [joined(shown.map(withFigure), standings.length - shown.length), '.'];
}

function trustLines(summary: Summary, standings: Standing[]): Verdict['lines'] {
  const groups: [string, Grade[]][] = [
    ['Trust', ['agrees']],
    ['Weak', ['weak']],
    ['Don’t trust', ['fell', 'chance']],
    ['Reversed', ['reversed']],
    ['Unclear', ['unsure']],
  ];
  return groups.flatMap(([label, grades]) => {
    const members = grades.flatMap((grade) => standings.filter((standing) => standing.grade === grade));
    if (members.length === 0) return [];
    const builtIns = members.filter((standing) => !isUsers(summary, standing.metric));
    if (label === 'Reversed') {
      return {
        label,
        text: ['People prefer less of ', named(summary, members, onePerFamily(summary, builtIns.reverse()))],
      };
    }
    if (label === 'Trust') return { label, text: named(summary, members, onePerFamily(summary, builtIns)) };
    // Of the metrics that did badly, the news is in those that people commonly rely on.
    const isFamiliar = (standing: Standing): number => Number(FAMILIAR.includes(standing.metric));
    builtIns.sort((x, y) => isFamiliar(y) - isFamiliar(x));
    return { label, text: named(summary, members, builtIns) };
  });
}

/** The bar that every metric has to clear. */
function lengthLine(known: Standing[]): Verdict['lines'] {
  const strength = ({ estimate }: Standing): number => Math.max(estimate.value, 1 - estimate.value);
  const [length] = known
    .filter(({ metric }) => LENGTHS.includes(metric))
    .sort((x, y) => strength(y) - strength(x));
  if (!length) return [];
  const { low, high } = length.estimate;
  if (low <= 0.5 && high >= 0.5)
    return [{ label: 'Length', text: 'No taste for longer or shorter texts shows.' }];
  const better = known.filter(
    (other) =>
      isCandidate(other) &&
      other.grade !== 'fell' &&
      other.signal === length.signal &&
      other.estimate.low > strength(length),
  ).length;
  const rivals =
    better === 0 ? 'No metric clearly beats' : plural(better, 'metric clearly beats', 'metrics clearly beat');
  const text = [
    `People favour ${low > 0.5 ? 'longer' : 'shorter'} texts: `,
    withFigure(length),
    `. ${rivals} length alone.`,
  ];
  return [{ label: 'Length', text }];
}

function bySegment(summary: Summary): Phrase | null {
  const leaders = TIERS.flatMap((segment): Phrase[] => {
    const standings = standingsOf(summary, 'votes', segment).filter(isCandidate);
    const best = standings.find((standing) => standing.grade === 'agrees');
    return standings.length === 0 ? [] : [[`${segment} quality: `, best ? withFigure(best) : 'none']];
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
  if (alerts.length > 0) return `No incident is open; ${count(alerts.length)} recovered or accepted.`;
  const watching = monitors.filter((monitor) => !monitor.learning).length;
  if (watching === 0) return 'Too early to say: no monitor has a baseline yet.';
  return `Nothing that ${watching === 1 ? 'the one monitor' : `the ${count(watching)} monitors`} with a baseline could detect.`;
}

function scorer({ segments: { all }, model }: Summary): Phrase {
  const starter = model.starter
    ? ' Scores come from the starter model, which was not trained on your votes.'
    : '';
  if (all.accuracy === null) return `Not measured on your votes yet.${starter}`;
  const rival = `picking the longer text gets ${finePercent(all.longerWins)}`;
  return `Plumbline’s model predicts ${finePercent(all.accuracy)} of unseen votes; ${rival}.${starter}`;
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
  const known = bestKnownStandings(summary);
  const standings = known.filter(isCandidate);
  const segments = bySegment(summary);
  const changed = { label: 'Changed', text: changes(summary, open) };
  const lines = [
    ...(open.length > 0 ? [changed] : []),
    ...trustLines(summary, standings),
    ...lengthLine(known),
    ...(segments ? [{ label: 'By segment', text: segments }] : []),
    ...(open.length > 0 ? [] : [changed]),
    { label: 'Scorer', text: scorer(summary) },
    { label: 'Evidence', text: evidence(summary) },
  ];
  return { headline: headlineOf(summary, known, open), alarmed: open.length > 0, lines };
}

/** What a reader must know before believing the rest. */
export function caveatsOf({ simulated, refits, gaps, records }: Summary): string[] {
  return [
    simulated && 'Simulated traffic: no person and no real model had a part in these texts, votes or scores.',
    refits.error !== null && `The latest refit failed, so the analysis may be out of date: ${refits.error}`,
    gaps.length > 0 &&
      'The store was rebuilt from topics that no longer held all the input, so counts are short.',
    records.rejected > records.read / 20 &&
      `${percent(records.rejected / records.read)} of the records were rejected, and are in none of these figures.`,
  ].filter((caveat) => caveat !== false);
}
