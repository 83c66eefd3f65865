import type { Estimate } from '../../../schemas/summary/findings.ts';
import type { Verdict } from '../../../schemas/verdict.ts';
import { type CriticalValue, everyLook, oneLook, Z_95 } from '../../statistics/interval.ts';
import { type PpiEstimate, predictionPowered, type Unit } from '../../statistics/prediction-powered.ts';

/** The fewest labelled requests from which the gate estimates a win rate. */
const GATE_REQUESTS = 10;
/** The normal quantile for a power of 80%. */
const Z_POWER = 0.8416;
/** The smallest gap that `plan` plans for: the votes needed grow without bound near 0. */
const SMALLEST_GAP = 0.02;
/** The gap to plan for before there is an estimate. */
const DEFAULT_GAP = 0.1;

export interface RuleOptions {
  margin: number;
  once: boolean;
  /** The share of the requests that the candidate loses for want of an output. */
  forfeited: number;
}

/** How labelled requests become a win rate, and a win rate a verdict. */
export class GateRule {
  readonly #options: RuleOptions;
  /** The win rate that the candidate must be shown to exceed. */
  readonly #threshold: number;

  constructor(options: RuleOptions) {
    this.#options = options;
    this.#threshold = 0.5 - options.margin;
  }

  /** Null while too few units have a label. */
  winRate(units: readonly Unit[]): PpiEstimate | null {
    if (units.filter(({ label }) => label).length < GATE_REQUESTS) return null;
    const { value, low, high, ...rest } = predictionPowered(units, this.#options.once ? oneLook : everyLook);
    const kept = 1 - this.#options.forfeited;
    return { ...rest, value: kept * value, low: kept * low, high: kept * high };
  }

  verdictOn(winRate: Estimate | null): Verdict['verdict'] {
    if (winRate === null) return 'undecided';
    if (winRate.low > 0.5) return 'better';
    if (winRate.low > this.#threshold) return 'no-worse';
    return winRate.high < this.#threshold ? 'worse' : 'undecided';
  }

  /** The further votes that would decide four times in five, if the estimate is right. */
  plan(winRate: PpiEstimate | null, units: readonly Unit[]): Pick<Verdict, 'moreVotes' | 'plannedGap'> {
    const plannedGap = winRate
      ? Math.max(Math.abs(winRate.value - this.#threshold), SMALLEST_GAP)
      : DEFAULT_GAP;
    const { perLabel, floor } = winRate ?? { perLabel: 0.25, floor: 0 };
    const critical: CriticalValue = this.#options.once ? () => Z_95 : everyLook;
    const neededAt = (size: number): number => {
      const target = (plannedGap / (critical(Math.max(size, GATE_REQUESTS)) + Z_POWER)) ** 2;
      const within = perLabel / (target - floor);
      // Beyond the available requests, each new vote adds a pair too, which also lowers the variance floor.
      return within > 0 && within <= units.length ? within : (perLabel + floor * units.length) / target;
    };
    // The critical value depends on the answer, but so weakly that three rounds from a guess find both.
    const needed = neededAt(neededAt(neededAt(100))) - units.filter(({ label }) => label).length;
    return { plannedGap, moreVotes: Math.max(GATE_REQUESTS, Number(Math.ceil(needed).toPrecision(2))) };
  }
}
