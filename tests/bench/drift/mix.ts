import { normal } from '../../../lib/statistics/random.ts';
import { Simulation } from '../../operators/monitor/simulation.ts';
import { printHeader, printRow, seeds } from './table.ts';

type Phase = (simulation: Simulation, votes: number) => void;

const mixed =
  (easy: number): Phase =>
  (simulation, votes) =>
    simulation.mixedVotes(votes, easy);

/** The texts differ in merit by about `gap`. People and the judge each see that through noise of their own. */
const latent =
  (gap: number, judgeNoise: number): Phase =>
  (simulation, votes) => {
    for (let i = 0; i < votes; i++) {
      const merit = gap * normal(simulation.random);
      const [felt, judged] = [1, judgeNoise].map((noise) => merit + noise * normal(simulation.random));
      simulation.cast(simulation.judged(Math.sign(felt) * judged));
    }
  };

const SCENARIOS: [name: string, before: Phase, after: Phase][] = [
  ['Easy pairs go from 60% of all to 15%', mixed(0.6), mixed(0.15)],
  ['Every gap in merit halves', latent(1, 0.3), latent(0.5, 0.3)],
  ['The same, with a noisy judge', latent(1, 0.7), latent(0.5, 0.7)],
  ["The pairs stay, and the judge's noise grows", latent(1, 0.3), latent(1, 1.5)],
];

export function mix(runs: number): void {
  printHeader('After 5,000 votes', 'Incidents', '`harder-pairs`', '`both`', '`metric`');
  for (const [name, before, after] of SCENARIOS) {
    const causes = seeds(runs).flatMap((seed) => {
      const simulation = new Simulation({ seed });
      before(simulation, 5000);
      after(simulation, 3000);
      return simulation.incidents().map(({ cause }) => cause);
    });
    const counts = ['harder-pairs', 'both', 'metric'].map(
      (kind) => causes.filter((cause) => cause === kind).length,
    );
    printRow(name, causes.length, ...counts);
  }
}
