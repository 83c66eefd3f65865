import type { Config } from '../../schemas/config/index.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import { QUALITY, UNKNOWN } from '../../schemas/names.ts';
import type { Auc, ThumbFindings, ThumbRate } from '../../schemas/summary/findings.ts';
import type { MetricSpace } from '../metrics/metric-space.ts';
import { groupBy } from '../statistics/aggregates.ts';
import { aucByRequest } from '../statistics/auc.ts';
import { byRequest, meansByRequest } from '../statistics/by-request.ts';
import { shareInterval } from '../statistics/interval.ts';
import { countSmaller, ranks } from '../statistics/ranks.ts';
import type { Cutoff } from './last-change.ts';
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

/** Replaces a metric's values, which are those of `opinions` in their order. NaN leaves a text out. */
type Adjustment = (values: Float64Array, opinions: readonly Opinion[], metric: string) => Float64Array;

const MOST_BANDS = 10;
const LEAST_PER_BAND = 10;

/** Gives each text since the metric's cutoff its percentile among texts of about its length, so length earns nothing. */
export function withinLengthBands(lengthColumn: number, cutoffs: ReadonlyMap<string, Cutoff>): Adjustment {
  return (values, opinions, metric) => {
    const from = cutoffs.get(metric);
    const kept = [...values.keys()].filter((i) => {
      const { arrival, time } = opinions[i];
      return !Number.isNaN(values[i]) && !(from && (arrival < from.arrival || time < from.time));
    });
    const shorter = countSmaller(kept.map((i) => opinions[i].text.values[lengthColumn]));
    const size = Math.max(LEAST_PER_BAND, kept.length / MOST_BANDS);
    const percentiles = new Float64Array(values.length).fill(Number.NaN);
    for (const band of groupBy(kept.keys(), (k) => Math.floor(shorter[k] / size)).values()) {
      for (const [b, rank] of ranks(band.map((k) => values[kept[k]])).entries())
        percentiles[kept[band[b]]] = (rank - 0.5) / band.length;
    }
    return percentiles;
  };
}

/** Each metric's AUC against `gradeOf`, for the metrics that enough of the texts have. */
export function aucs(
  opinions: readonly Opinion[],
  gradeOf: (opinion: Opinion) => number,
  space: MetricSpace,
  config: Config,
  adjust: Adjustment = (values) => values,
): Record<string, Auc> {
  const requests = byRequest(opinions);
  const ordered = requests.flat();
  const levels = [...new Set(ordered.map(gradeOf))].sort((x, y) => x - y);
  const gradeOfLevel = new Map(levels.map((level, grade) => [level, grade]));
  const allGrades = ordered.map((opinion) => gradeOfLevel.get(gradeOf(opinion)) as number);
  const allRequests = requests.flatMap((group, r) => group.map(() => r));
  const [grades, requestOf] = [new Uint32Array(ordered.length), new Uint32Array(ordered.length)];
  const names = [...space.names, QUALITY];
  const entries = columnsOf(ordered, space).flatMap((values, m): [string, Auc][] => {
    const scores = adjust(values, ordered, names[m]);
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

export const isUp = ({ thumb }: Opinion): number => Number(thumb === 'up');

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
