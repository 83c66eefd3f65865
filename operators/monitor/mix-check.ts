// Before a history's fall becomes an alarm, checks whether the mix of traffic explains it.
import type { Change, Rule } from '../../lib/detectors/scan.ts';
import { DAY, type StreamPosition } from '../../lib/detectors/stream-position.ts';
import { CHANCE, COUNT, evidenceOfChange, meanOf } from '../../lib/detectors/tally.ts';
import type { Slice } from '../../schemas/summary/alerts.ts';
import { isTier } from '../../schemas/tiers.ts';
import { type DropDetail, detailOf, type MonitorRef, setDetails } from './drop-details.ts';
import type { IncidentLog } from './incident-log.ts';
import { mixMessage } from './messages.ts';
import { isUserJudge } from './monitored-metrics.ts';
import { strideOf } from './rules.ts';
import type { SliceMonitors } from './slice-monitors.ts';
import { dimensionOfTag, SYSTEM, SYSTEMS, TIER } from './strata.ts';

/** A mix that has lasted this long, or without times for this many requests, is the new baseline. */
const LASTING = { time: 3 * DAY, requests: 1500 };
/** A note on one metric and dimension is not repeated within this time, or without times this many steps. */
const REPEAT = { time: 30 * DAY, steps: 50_000 };

export function streamOf({ history, group }: MonitorRef): string {
  return `${history.id.signal}/${group.key}`;
}

export function sliceOf({ history: { id } }: MonitorRef): Slice {
  if (id.system !== null) return { [SYSTEM]: id.system };
  if (id.segment === 'all') return {};
  const at = id.segment.indexOf('=');
  return isTier(id.segment)
    ? { [TIER]: id.segment }
    : { [dimensionOfTag(id.segment.slice(0, at))]: id.segment.slice(at + 1) };
}

/** A fall that stays unexplained or unproven is looked at again each time its window has grown by about a tenth. */
function isDue({ history, group }: MonitorRef, { after }: Change): boolean {
  const stride = strideOf(group.role);
  const every = stride * 2 ** Math.max(0, Math.floor(Math.log2(after[COUNT] / stride / 10)));
  return history.entered % every === 0 || history.entered % stride !== 0;
}

function addNote(log: IncidentLog, now: StreamPosition, detail: DropDetail, dimension: string): void {
  const isRecent = ({ incident, fired, details }: (typeof log.all)[number]): boolean =>
    incident.cause === 'mix' &&
    incident.metrics[0] === detail.drop.metric &&
    (details as DropDetail[])[0].coincides === dimension &&
    (now.time > 0 ? now.time - Date.parse(incident.time) < REPEAT.time : now.step - fired < REPEAT.steps);
  if (log.all.some(isRecent)) return;
  const entry = log.open<DropDetail[]>('agreement', detail.start, now, []);
  setDetails(entry, [{ ...detail, coincides: dimension, drop: { ...detail.drop, cause: 'mix' } }]);
  log.update(entry, { severity: 'info', message: mixMessage(entry.details[0]) });
  log.close(entry, now, 'The mix of traffic explains it.');
}

/** The fall's detail if it is to be raised; else null. */
export function checkMix(
  monitor: MonitorRef,
  change: Change,
  rule: Rule,
  { slices, log, now }: { slices: SliceMonitors; log: IncidentLog; now: StreamPosition },
): DropDetail | null {
  if (!isDue(monitor, change)) return null;
  const { history, group, column } = monitor;
  const { before, after, evidence, side } = change;
  const { start, from } = history.buckets[change.split];
  const slice = sliceOf(monitor);
  const threshold = rule.threshold + evidenceOfChange(before, after) - evidence;
  const question = {
    slice,
    outer: slice,
    step: start.step,
    side: -side,
    threshold,
    totals: { before, after },
  };
  const diagnosis = slices.diagnose(streamOf(monitor), group.versions[column], question);
  const detail = detailOf(monitor, change);
  if (!diagnosis || diagnosis.verdict === 'confirmed') return detail;
  if (diagnosis.verdict === 'open') return null;

  const { verdict, dimension } = diagnosis;
  const isAtChance = history.id.signal !== 'texts' && meanOf(after) < CHANCE + 0.03;
  // New systems make other pairs. Only a judge that is worse on pairs as far apart as before is suspect.
  const isSuspect = [SYSTEM, SYSTEMS].includes(dimension)
    ? isUserJudge(group) && (detail.drop.cause === 'metric' || (detail.drop.cause === null && isAtChance))
    : group.role !== 'built-in';
  if (verdict === 'unconfirmed' && isSuspect) return { ...detail, coincides: dimension };
  if (dimension !== '' && isUserJudge(group) && history.id.segment === 'all')
    addNote(log, now, detail, dimension);
  if (start.time > 0 ? now.time - start.time > LASTING.time : after[COUNT] > LASTING.requests) {
    history.restart(column, undefined, from);
    history.checkpoint();
  }
  return null;
}
