import { findFindings } from '../../../lib/evaluation/index.ts';
import { type FitState, fitWindows } from '../../../lib/preference-model/fit/index.ts';
import { starterModel } from '../../../lib/preference-model/model-file.ts';
import type { Vote } from '../../../schemas/evidence.ts';
import { Simulation } from './simulation.ts';

/** A simulation that keeps the window of `all`, and refits it with the product's own XGBoost and findings. */
export class Refitting extends Simulation {
  #window: Vote[] = [];
  #state: FitState | null = null;

  override cast(vote: Vote): void {
    this.#window.push(structuredClone(vote));
    super.cast(vote);
  }

  async refit(thorough = false): Promise<void> {
    const { config, metrics } = this.context;
    this.#window = this.#window.slice(-config.retrain.window);
    const votes = this.#window.toSorted((x, y) => x.id.localeCompare(y.id));
    const evidence = { votes, opinions: [], systems: new Map(), scores: [...votes[0].a.scores.keys()] };
    const shared = { config, metrics, evidence, segments: new Map([['all', votes]]) };
    const scoring = starterModel(metrics);
    const fit = await fitWindows({ ...shared, scoring, state: this.#state, thorough, replay: true, time: 0 });
    const findings = findFindings({ ...shared, ...fit, segments: shared.segments });
    this.#state = fit.state;
    const all = { ...findings.segments.all, ...fit.segments.all };
    this.refitted({ ...findings, segments: { all }, thumbFit: null }, 0);
  }
}
