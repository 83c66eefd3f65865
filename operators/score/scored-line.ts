import type { MeasuredRow, Reason } from '../../schemas/rows.ts';

export interface ScoredLine {
  id: string;
  /** For two outputs that pair met: which is `a` and which is `b`. */
  about?: readonly string[];
  /** For an output scored against the built-in baseline, which is then side b. */
  baseline?: string | null;
  probabilityA: number | null;
  reasons: readonly Reason[];
  model: string | null;
}

/** A row's score as people get it in JSON. Null for a lone output, which has none. */
export function scoredLine({
  kind,
  id,
  outputs,
  b,
  probabilityA,
  reasons,
  model,
}: MeasuredRow): ScoredLine | null {
  if (b === null) return null;
  return {
    id,
    about: kind === 'pair' ? outputs : undefined,
    baseline: kind === 'output' ? b.system : undefined,
    probabilityA: Number.isNaN(probabilityA) ? null : probabilityA,
    reasons,
    model,
  };
}
