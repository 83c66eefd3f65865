import type { Config } from '../../schemas/config/index.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import { QUALITY, UNKNOWN } from '../../schemas/names.ts';
import type { Auc, ThumbFindings, ThumbRate } from '../../schemas/summary/findings.ts';
import type { MetricSpace } from '../metrics/metric-space.ts';
import { groupBy } from '../statistics/aggregates.ts';
import { aucByRequest } from '../statistics/auc.ts';
import { byRequest, meansByRequest } from '../statistics/by-request.ts';
import { shareInterval } from '../statistics/interval.ts';
import { hasEnoughData, MIN_REQUESTS } from './sample-size.ts';

/** The texts' values, one column for each of the space's metrics and then one for `quality`. */
export function columnsOf(opinions: readonly Opinion[], space: MetricSpace): Float64Array[] {
  const row = new Float64Array(space.names.length + 1);
  const columns = Array.from(row, () => new Float64Array(opinions.length));
  for (const [i, { text }] of opinions.entries()) {
    space.values(text, row)[row.length - 1] = text.quality;
    for (let m = 0; m < row.length; m++) columns[m][i] = row[m];
  }
  return columns;
}

/** Each metric's AUC against `gradeOf`, for the metrics that enough of the texts have. */
export function aucs(
  opinions: readonly Opinion[],
  gradeOf: (opinion: Opinion) => number,
  space: MetricSpace,
  config: Config,
): Record<string, Auc> {
  const requests = byRequest(opinions);
  const ordered = requests.flat();
  const levels = [...new Set(ordered.map(gradeOf))].sort((x, y) => x - y);
  const gradeOfLevel = new Map(levels.map((level, grade) => [level, grade]));
  const allGrades = ordered.map((opinion) => gradeOfLevel.get(gradeOf(opinion)) as number);
  const allRequests = requests.flatMap((group, r) => group.map(() => r));
  const [grades, requestOf] = [new Uint32Array(ordered.length), new Uint32Array(ordered.length)];
  const names = [...space.names, QUALITY];
  const entries = columnsOf(ordered, space).flatMap((scores, m): [string, Auc][] => {
    let count = 0;
    for (let i = 0; i < scores.length; i++) {
      if (Number.isNaN(scores[i])) continue;
      scores[count] = scores[i];
      grades[count] = allGrades[i];
      requestOf[count++] = allRequests[i];
    }
    const share = aucByRequest(scores.subarray(0, count), grades, requestOf);
    if (!hasEnoughData({ count, requests: share.requests }, config) || share.trials < MIN_REQUESTS) return [];
    return [[names[m], { ...shareInterval(share), count }]];
  });
  return Object.fromEntries(entries);
}

const isUp = ({ thumb }: Opinion): number => Number(thumb === 'up');

function thumbRate(thumbs: readonly Opinion[], config: Config): ThumbRate {
  const [mean] = meansByRequest(byRequest(thumbs), 1, (opinion, into): void => {
    into[0] = isUp(opinion);
  });
  const rate = hasEnoughData(mean, config) ? mean.estimate() : null;
  return { count: thumbs.length, up: thumbs.filter(isUp).length, rate };
}

export function thumbFindings(thumbs: readonly Opinion[], space: MetricSpace, config: Config): ThumbFindings {
  const perSystem = [...groupBy(thumbs, ({ text }) => text.system ?? UNKNOWN)];
  perSystem.sort(([x], [y]) => (x < y ? -1 : 1));
  return {
    ...thumbRate(thumbs, config),
    auc: aucs(thumbs, isUp, space, config),
    systems: Object.fromEntries(perSystem.map(([system, own]) => [system, thumbRate(own, config)])),
  };
}
