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
import { MIN_SYSTEMS } from './enough.ts';

/** The thesis calls a system weak when it beats the reference less often than this. */
const WEAK = 0.4;

/** The thesis's first experiment, on the first league of the leaderboard that has win rates. */
export function winRateStudy(
  standings: ReadonlyMap<string, SystemStanding>,
  names: readonly string[],
  evidence: Evidence,
  config: Config,
): WinRateStudy | null {
  const rivals = [...standings].flatMap(([system, { against, winRate }]) =>
    winRate === null || system === against ? [] : [{ system, against, winRate }],
  );
  if (rivals.length === 0) return null;
  const { against } = rivals[0];

  const correlate = (members: typeof rivals): SystemCorrelations => {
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

  const league = rivals.filter((rival) => rival.against === against);
  return { against, all: correlate(league), weak: correlate(league.filter(({ winRate }) => winRate < WEAK)) };
}
