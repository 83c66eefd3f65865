import type { World } from '../../operators/monitor/simulation.ts';
import { Recording, runPeers } from './peers.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

interface Scenario {
  name: string;
  /** Votes before the change, and the most to wait after it. */
  baseline: number;
  limit: number;
  /** The judge's agreement, this many votes after the change. */
  agreement(done: number): number;
  world?: World;
  /** Built-in metrics. They change a threshold only outside `all`, so the other scenarios do without. */
  builtIn?: number;
  /** Further scores of the user's, which share the judge's part of the budget. */
  others?: number;
}

function step(baseline: number, to: number, more: Partial<Scenario> = {}): Scenario {
  const name = `${baseline.toLocaleString('en')} votes, then ${Math.round(100 * to)}%${more.name ?? ''}`;
  return { baseline, limit: 10_000, agreement: () => to, ...more, name };
}

const SCENARIOS: Scenario[] = [
  ...[5000, 1000, 500].flatMap((baseline) => [step(baseline, 0.55), step(baseline, 0.45)]),
  {
    name: '5,000 votes, then a slide to 50% over 20,000',
    baseline: 5000,
    limit: 20_000,
    agreement: (done) => 0.65 - (0.15 * done) / 20_000,
  },
  step(5000, 0.5, { name: ' in one segment of three', world: { only: 'low' }, builtIn: 80 }),
  step(5000, 0.55, { name: ', beside 9 other scores', others: 9 }),
];

function shown(delays: number[]): string {
  const caught = delays.filter(Number.isFinite).length;
  const median = medianOf(delays);
  const figure = Number.isFinite(median) ? median.toLocaleString('en') : 'none';
  return caught < delays.length
    ? `${figure} (${Math.round((100 * caught) / delays.length)}% caught)`
    : figure;
}

export function delays(runs: number): void {
  printHeader('From 65%; median votes to the alarm', 'Plumbline', 'ADWIN', 'z-test');
  for (const { name, baseline, limit, agreement, world, builtIn, others = 0 } of SCENARIOS) {
    const steady = Object.fromEntries(seeds(others).map((other) => [`score${other}`, 0.65]));
    const results = seeds(runs).map((seed) => {
      const simulation = new Recording({ seed, builtIn });
      const feed = (votes: number, judge: number): void =>
        simulation.votes(votes, { ...world, scorer: 0.68, scores: { judge, ...steady } });
      feed(baseline, 0.65);
      const delay = simulation.delay(limit, (votes, done) => feed(votes, agreement(done)));
      simulation.watching = false;
      for (let done = simulation.joined - baseline; done < limit; done += 100) feed(100, agreement(done));
      return { delay, stream: simulation.stream };
    });
    const peers = runPeers(
      baseline,
      results.map(({ stream }) => stream),
    );
    const ofPeer = (alarms: number[][]): number[] =>
      alarms.map((at) => (at.find((vote) => vote > baseline) ?? Number.POSITIVE_INFINITY) - baseline);
    printRow(
      name,
      shown(results.map(({ delay }) => delay)),
      shown(ofPeer(peers.adwin)),
      shown(ofPeer(peers.zTest)),
    );
  }
}
