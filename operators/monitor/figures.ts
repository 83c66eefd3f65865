// The figures that are watched per slice, and how large a change in each is worth an incident.
import type { Sought } from '../../lib/detectors/cusum.ts';
import type { StepTest } from '../../lib/detectors/step-test.ts';
import { meanOf } from '../../lib/detectors/tally.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Measure, Signal } from '../../schemas/summary/alerts.ts';

export interface Figure extends Sought {
  /** Names it in its log, with its version. */
  column: string;
  metric: string;
  measure: Measure;
  signal: Signal;
  /** The side on which a new system is worse than the one before it; 0 if neither is. */
  worse: number;
  /** Whether a confirmed change pages. */
  pages: boolean;
  /** A lower rank leads an incident. */
  rank: number;
}

const SOUGHT: Record<Measure, Sought> = {
  agreement: { sides: [-1], size: 0.14, isShare: true },
  auc: { sides: [-1], size: 0.14, isShare: true },
  quality: { sides: [-1], size: 0.5, isShare: false },
  // Kept as (judge − people + 1) / 2, so that it is a share.
  favour: { sides: [1], size: 0.08, isShare: true },
  level: { sides: [-1, 1], size: 0.6, isShare: false },
  spread: { sides: [-1, 1], size: 0.8, isShare: false },
  ties: { sides: [1], size: 0.25, isShare: true },
  rate: { sides: [1], size: 0.12, isShare: true },
  // Kept as the logarithm of the words.
  length: { sides: [-1, 1], size: 0.7, isShare: false },
};

export function isAgreement(measure: Measure): boolean {
  return measure === 'agreement' || measure === 'auc' || measure === 'favour';
}

export function figureOf(
  measure: Measure,
  given: Pick<Figure, 'column' | 'metric' | 'signal'> & Partial<Figure>,
): Figure {
  const sought = { ...SOUGHT[measure], ...given };
  return { measure, pages: true, rank: 0, worse: sought.sides.length === 1 ? sought.sides[0] : 0, ...sought };
}

/** Texts are so plentiful that a test alone would flag changes that nobody cares about. */
export function leastEffect(
  { measure, signal }: Figure,
  { before, deviation }: StepTest,
  isLocal: boolean,
  { watch }: Config,
): number {
  const mean = meanOf(before);
  switch (measure) {
    case 'agreement':
    case 'auc':
      return isLocal ? Math.max(watch.minDrop, 0.08) : watch.minDrop;
    case 'quality':
      return isLocal ? 2 * watch.minQualityDrop : watch.minQualityDrop;
    case 'favour':
      return 0.05;
    case 'level':
      return 0.4 * deviation;
    case 'spread':
      return 0.45 * mean;
    case 'ties':
      return Math.min(0.25, 0.7 * (1 - mean));
    case 'length':
      return Math.log(1.25);
    case 'rate':
      // For a defect, odds that are higher by half.
      return signal === 'thumbs' ? 0.05 : Math.max(0.05, (mean * (1 - mean)) / (2 + mean));
  }
}

/** A value of the figure in the unit that people read. */
export function shown(measure: Measure, value: number): number {
  if (measure === 'length') return Math.expm1(value);
  return measure === 'favour' ? 2 * value - 1 : value;
}
