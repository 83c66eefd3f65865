import type { Config } from '../../schemas/config/index.ts';
import type { Opinion } from '../../schemas/evidence.ts';
import { SCORER } from '../../schemas/names.ts';
import type { AspectFindings, RatingCorrelation } from '../../schemas/summary/findings.ts';
import type { MetricSpace } from '../metrics/metric-space.ts';
import { countBy, groupBy, mean, mostCommonFirst } from '../statistics/aggregates.ts';
import { RequestMean } from '../statistics/by-request.ts';
import { toShare, toSigned } from '../statistics/interval.ts';
import { pearson, spearman } from '../statistics/ranks.ts';
import { columnsOf } from './opinions.ts';
import { hasEnoughData, MIN_SYSTEMS } from './sample-size.ts';

const MOST_ASPECTS = 8;
/** The texts of a request are compared two by two, so only this many of them take part. */
const MOST_TEXTS = 64;

/** Rated texts, as indices into the columns. */
type Group = readonly number[];

function withinRequests(
  values: Float64Array,
  ratings: Float64Array,
  requests: readonly Group[],
  config: Config,
): Omit<RatingCorrelation, 'systemLevel'> {
  const [correlation, agreement] = [new RequestMean(), new RequestMean()];
  for (const request of requests) {
    const texts = request.filter((i) => !Number.isNaN(values[i]));
    // A text's wins less its losses is twice its rank, centred; so one sweep gives both figures.
    const [valueRanks, ratingRanks] = [texts.map(() => 0), texts.map(() => 0)];
    let [net, pairs] = [0, 0];
    for (let i = 1; i < texts.length; i++) {
      const value = values[texts[i]];
      const rating = ratings[texts[i]];
      for (let j = 0; j < i; j++) {
        const byValue = Number(value > values[texts[j]]) - Number(value < values[texts[j]]);
        const byRating = Number(rating > ratings[texts[j]]) - Number(rating < ratings[texts[j]]);
        valueRanks[i] += byValue;
        valueRanks[j] -= byValue;
        ratingRanks[i] += byRating;
        ratingRanks[j] -= byRating;
        net += byValue * byRating;
        pairs += byRating * byRating;
      }
    }
    if (pairs === 0) continue;
    agreement.add(toShare(net / pairs), pairs);
    const rho = pearson(valueRanks, ratingRanks);
    if (!Number.isNaN(rho)) correlation.add(toShare(rho), pairs);
  }
  return {
    summaryLevel: hasEnoughData(correlation, config) ? toSigned(correlation.estimate()) : null,
    agreement: hasEnoughData(agreement, config) ? agreement.estimate() : null,
  };
}

function acrossSystems(values: Float64Array, ratings: Float64Array, systems: Group[]): number | null {
  const measured = systems
    .map((texts) => texts.filter((i) => !Number.isNaN(values[i])))
    .filter(({ length }) => length > 0);
  const meansOf = (column: Float64Array): number[] =>
    measured.map((texts) => mean(texts.map((i) => column[i])));
  const rho = spearman(meansOf(values), meansOf(ratings));
  return measured.length < MIN_SYSTEMS || Number.isNaN(rho) ? null : rho;
}

function meanRating(opinions: readonly Opinion[], aspect: string): number {
  return Math.fround(mean(opinions.flatMap(({ text }) => text.ratings.get(aspect) ?? [])));
}

/**
 * The ExplainSumm thesis's second experiment: how each metric correlates with ratings. A text that several
 * people rated takes their mean.
 */
export function ratingStudy(
  opinions: readonly Opinion[],
  outOfFoldQuality: ReadonlyMap<string, number>,
  space: MetricSpace,
  config: Config,
): Record<string, AspectFindings> {
  const perText = [...groupBy(opinions, ({ about, side }) => `${side} ${about}`).values()];
  const texts = perText.map(([first]) => first);
  const names = [...space.names, SCORER];
  const scorer = new Float64Array(texts.map(({ id }) => outOfFoldQuality.get(id) ?? Number.NaN));
  const columns = columnsOf(texts, space).with(-1, scorer);
  const aspects = mostCommonFirst(countBy(opinions, ({ text }) => text.ratings.keys()));

  const study = (aspect: string): AspectFindings => {
    const ratings = new Float64Array(perText.map((own) => meanRating(own, aspect)));
    const rated = [...ratings.keys()].filter((i) => !Number.isNaN(ratings[i]));
    const requests = [...groupBy(rated, (i) => texts[i].request).values()];
    const compared = requests.filter(({ length }) => length > 1).map((group) => group.slice(0, MOST_TEXTS));
    const perSystem = groupBy(rated, (i) => texts[i].text.system);
    perSystem.delete(null);
    const enough = hasEnoughData({ count: rated.length, requests: requests.length }, config);
    const metrics = columns.flatMap((values, m): [string, RatingCorrelation][] => {
      const { summaryLevel, agreement } = withinRequests(values, ratings, compared, config);
      const systemLevel = enough ? acrossSystems(values, ratings, [...perSystem.values()]) : null;
      if (agreement === null && systemLevel === null) return [];
      return [[names[m], { summaryLevel, systemLevel, agreement }]];
    });
    return {
      texts: rated.length,
      requests: requests.length,
      systems: perSystem.size,
      metrics: Object.fromEntries(metrics),
    };
  };

  return Object.fromEntries(aspects.slice(0, MOST_ASPECTS).map((aspect) => [aspect, study(aspect)]));
}
