import type { Config } from '../../schemas/config/index.ts';
import type { Evidence } from '../../schemas/evidence.ts';
import type {
  Correlation,
  SystemCorrelations,
  SystemStanding,
  WinRateStudy,
} from '../../schemas/summary/findings.ts';
import { isLowerBetter } from '../metrics/metric-space.ts';
import { pearson, spearman } from '../statistics/ranks.ts';
import { MIN_SYSTEMS } from './sample-size.ts';

/** The thesis calls a system weak when it beats the reference less often than this. */
const WEAK = 0.4;

/**
 * The ExplainSumm thesis's first experiment: how each metric correlates with the systems' win rates. It uses
 * the first connected component of the leaderboard that has win rates.
 */
export function winRateStudy(
  standings: ReadonlyMap<string, SystemStanding>,
  names: readonly string[],
  evidence: Evidence,
  config: Config,
): WinRateStudy | null {
  const compared = [...standings].flatMap(([system, { against, winRate }]) =>
    winRate === null || system === against ? [] : [{ system, against, winRate }],
  );
  if (compared.length === 0) return null;
  const { against } = compared[0];

  const correlate = (members: typeof compared): SystemCorrelations => {
    const metrics = names.flatMap((name): [string, Correlation][] => {
      const sign = evidence.scores.includes(name) && isLowerBetter(name, config.lowerIsBetter) ? -1 : 1;
      const points = members.flatMap(({ system, winRate }) => {
        const tallied = evidence.systems.get(system)?.means.get(name);
        return tallied?.count ? [{ mean: sign * tallied.mean, winRate }] : [];
      });
      const [means, rates] = [points.map(({ mean }) => mean), points.map(({ winRate }) => winRate)];
      const correlation = { pearson: pearson(means, rates), spearman: spearman(means, rates) };
      return points.length < MIN_SYSTEMS || Number.isNaN(correlation.pearson) ? [] : [[name, correlation]];
    });
    return { systems: members.map(({ system }) => system), metrics: Object.fromEntries(metrics) };
  };

  const component = compared.filter((rival) => rival.against === against);
  return {
    against,
    all: correlate(component),
    weak: correlate(component.filter(({ winRate }) => winRate < WEAK)),
  };
}
