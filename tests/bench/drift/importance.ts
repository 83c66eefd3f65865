import { MetricSpace } from '../../../lib/metrics/metric-space.ts';
import { sigmoid } from '../../../lib/statistics/logistic.ts';
import { Refitting } from '../../operators/monitor/refitting.ts';
import { realVotes } from './real-votes.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

const WINDOW = 1000;
const STEADY_REFITS = 16;
const SWITCHES = [
  ['jaccard_1', 'flesch'],
  ['words', 'rouge_2_precision'],
  ['flesch', 'compression'],
];

/** Real pairs with all their correlated metrics, and simulated voters who reward one of those. */
export async function importance(runs: number): Promise<void> {
  const { votes, metrics } = await realVotes();
  const space = new MetricSpace(metrics, [], []);
  const spreads = votes.map((vote) => space.spread(vote, new Float64Array(metrics.length)));
  const reward = async (
    simulation: Refitting,
    name: string,
    count: number,
    thorough: boolean,
  ): Promise<void> => {
    const m = space.names.indexOf(name);
    const usual = medianOf(spreads.map((spread) => Math.abs(spread[m])).filter((size) => size > 0));
    for (let i = 0; i < count; i++) {
      const pair = Math.floor(simulation.random() * votes.length);
      const choice = simulation.random() < sigmoid(spreads[pair][m] / usual || 0) ? 'a' : 'b';
      simulation.cast(simulation.blankVote({ a: votes[pair].a, b: votes[pair].b, choice }));
    }
    await simulation.refit(thorough);
  };

  let [falseIncidents, namedBoth] = [0, 0];
  for (const seed of seeds(runs)) {
    const [from, to] = SWITCHES[seed % SWITCHES.length];
    const simulation = new Refitting({ seed, metrics, settings: { retrain: { window: WINDOW } } });
    // The window grows over the first four refits, and one refit is thorough among light ones.
    for (let refit = 0; refit < STEADY_REFITS; refit++) {
      await reward(simulation, from, refit < 4 ? WINDOW / 4 : WINDOW / 2, refit === 8);
    }
    falseIncidents += simulation.incidents('importance').length;
    for (let refit = 0; refit < 4; refit++) await reward(simulation, to, WINDOW / 2, false);
    const named = simulation.incidents('importance').at(-1)?.metrics ?? [];
    if (named.includes(from) && named.includes(to)) namedBoth++;
    else console.error(`Seed ${seed}: from ${from} to ${to}, it named ${named.join(', ') || 'nothing'}.`);
  }
  printHeader('Refits on unchanged data', 'False incidents', 'Switches', 'Both named within two windows');
  printRow(runs * STEADY_REFITS, falseIncidents, runs, namedBoth);
}
