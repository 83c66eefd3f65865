// The sentence that a person reads first, in a page or in the report.

import { CHANCE } from '../../lib/detectors/tally.ts';
import { QUALITY } from '../../schemas/names.ts';
import type { Cause, Drop, Feed, ShareMove } from '../../schemas/summary/alerts.ts';

const CAUSES: Record<Cause, string> = {
  metric: 'The metric got worse: the mix of pairs does not explain it.',
  'harder-pairs': 'The pairs got harder: the texts are closer than before, and that explains it.',
  both: 'The pairs got harder, which explains only part of it.',
};

const FEEDS: Record<Exclude<Feed, 'values'>, string> = {
  records: 'records',
  votes: 'votes',
  opinions: 'thumbs and ratings',
  refits: 'refits',
};

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const within = (segment: string): string => (segment === 'all' ? '' : ` in the segment ${segment}`);

function listed(names: readonly string[]): string {
  const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
  return new Intl.ListFormat('en-GB').format(shown);
}

export function agreementMessage(drop: Drop, metrics: readonly string[]): string {
  const { metric, segment, signal, before, after, cause } = drop;
  const figure = signal === 'votes' ? percent : (auc: number): string => auc.toFixed(2);
  const subject =
    signal === 'votes' ? `Agreement of ${metric} with votes` : `The AUC of ${metric} against ${signal}`;
  const rise = after.value > CHANCE ? 'moved past chance' : 'moved towards chance';
  const verb = after.value < before.value ? 'fell' : rise;
  const sentences = [
    `${subject} ${verb} from ${figure(before.value)} to ${figure(after.value)}${within(segment)}.`,
  ];
  if (cause) sentences.push(CAUSES[cause]);
  if (metrics.length > 1) sentences.push(`Also affected: ${listed(metrics.slice(1))}.`);
  return sentences.join(' ');
}

export function qualityMessage({ metric, before, after }: Drop, system: string, proven: boolean): string {
  const subject =
    metric === QUALITY
      ? `The predicted quality of ${system}`
      : `The chance that ${system} beats the baseline`;
  const caveat = proven ? '' : ' The scorer behind this is not yet proven on your votes.';
  return `${subject} fell from ${percent(before.value)} to ${percent(after.value)}.${caveat}`;
}

export function importanceMessage(moves: readonly ShareMove[], segment: string): string {
  const parts = moves.map(({ name, family, before, after, reversed }) => {
    const change = `from ${percent(before)} to ${percent(after)}${reversed ? ', reversing direction' : ''}`;
    return `${family ? 'the family ' : ''}${name} ${change}`;
  });
  return `What people reward has changed${within(segment)}. SHAP shares moved: ${listed(parts)}.`;
}

export function staleMessage(stopped: readonly Feed[], metrics: readonly string[], since: string): string {
  const parts = stopped.map((feed) => (feed === 'values' ? `values of ${listed(metrics)}` : FEEDS[feed]));
  return `These stopped at ${since}: ${parts.join('; ')}.`;
}
