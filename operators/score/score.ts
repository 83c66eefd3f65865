import { SCORING_KEY, Scorers } from '../../lib/preference-model/scorers.ts';
import { entryLayout, type Layout, measuredLayout } from '../../schemas/arrow/layouts.ts';
import type { MeasuredRow, Side } from '../../schemas/rows.ts';
import type { Batches, Context, Operator } from '../operator.ts';

type TwoSided = MeasuredRow & { b: Side };

/** Adds P(a is preferred) with its reasons to each pair, and `quality` to each text. */
export class ScoreOperator implements Operator {
  readonly #layout: Layout<MeasuredRow>;
  readonly #scorers: Scorers;

  constructor(context: Context) {
    this.#layout = measuredLayout(context.metrics);
    this.#scorers = new Scorers(context);
  }

  async process({ paired, models }: Batches): Promise<Batches> {
    const scoring = entryLayout.rows(models).findLast(({ key }) => key === SCORING_KEY);
    if (scoring) await this.#scorers.swap(scoring.value);
    if (paired === undefined) return {};
    const rows = this.#layout.rows(paired);
    const twoSided = rows.filter((row): row is TwoSided => row.b !== null);
    await Promise.all([
      this.#rateTexts(rows),
      this.#explainPairs(twoSided.filter(({ kind }) => kind !== 'output')),
      this.#judgeAgainstBaseline(twoSided.filter(({ kind }) => kind === 'output')),
    ]);
    return { scored: this.#layout.batch(rows) };
  }

  close(): Promise<void> {
    return this.#scorers.close();
  }

  /** The sides of a `pair` row are skipped: each is rated in its own output's row. */
  async #rateTexts(rows: MeasuredRow[]): Promise<void> {
    const texts: { request: string; side: Side }[] = [];
    for (const { kind, request, a, b } of rows) {
      if (kind !== 'pair') texts.push({ request, side: a });
      if (kind === 'comparison' && b) texts.push({ request, side: b });
    }
    const qualities = await this.#scorers.starter.quality(texts);
    for (const [i, { side }] of texts.entries()) side.quality = qualities[i];
  }

  async #explainPairs(rows: TwoSided[]): Promise<void> {
    const explained = await this.#scorers.explain(rows);
    for (const [i, row] of rows.entries()) Object.assign(row, explained[i]);
  }

  /** By the frozen starter, so that a refit cannot pass for a change in a system's quality. */
  async #judgeAgainstBaseline(rows: TwoSided[]): Promise<void> {
    if (rows.length === 0) return;
    const { starter } = this.#scorers;
    const probabilities = await starter.predict(rows);
    for (const [i, row] of rows.entries()) {
      row.probabilityA = probabilities[i];
      row.model = starter.status.id;
    }
  }
}

export function openScore(context: Context): ScoreOperator {
  return new ScoreOperator(context);
}
