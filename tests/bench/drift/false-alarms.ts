import type { Setup, Simulation } from '../../operators/monitor/simulation.ts';
import { Recording, runPeers } from './peers.ts';
import { printHeader, printRow } from './table.ts';

const STREAM = 250_000;
/** The peers are too slow for all the votes, and fire often enough to be measured on the first streams. */
const PEER_STREAMS = 2;
export const CHUNK = 1000;

export const TITLES = ['No change', 'Votes', 'False incidents', 'Per million', 'ADWIN', 'z-test'];

interface Scenario {
  name: string;
  setup: Setup;
  feed(simulation: Simulation): void;
}

/** The peers have no incidents, so their alarms within one chunk of votes count as one. */
function perMillion(alarms: number[][]): string {
  const chunks = alarms.reduce(
    (sum, at) => sum + new Set(at.map((vote) => Math.floor(vote / CHUNK))).size,
    0,
  );
  return ((1e6 * chunks) / (alarms.length * STREAM)).toFixed(0);
}

export function measure({ name, setup, feed }: Scenario, votes: number): void {
  const streams: string[][] = [];
  let [joined, incidents] = [0, 0];
  for (let seed = 1; joined < votes; seed++) {
    const simulation = new Recording({ ...setup, seed });
    simulation.metrics = seed <= PEER_STREAMS ? 30 : 0;
    while (simulation.joined < STREAM) {
      feed(simulation);
      // An open incident would take in later false alarms, and hide them from the count.
      for (const { id, status } of simulation.incidents()) {
        if (status === 'open' && simulation.accept(id, 'A false alarm.')) incidents++;
      }
    }
    if (seed <= PEER_STREAMS) streams.push(simulation.stream);
    joined += simulation.joined;
  }
  const { adwin, zTest } = runPeers(5000, streams);
  printRow(
    name,
    joined,
    incidents,
    ((1e6 * incidents) / joined).toFixed(2),
    perMillion(adwin),
    perMillion(zTest),
  );
}

export function falseAlarms(votes: number): void {
  const world = { scorer: 0.68, builtIn: Array.from({ length: 28 }, (_, m) => 0.4 + m / 100) };
  const setup = { builtIn: 28 };
  printHeader(...TITLES);
  measure(
    { name: '30 correlated metrics', setup, feed: (simulation) => simulation.votes(CHUNK, world) },
    votes,
  );
  const alike = { ...world, alike: 4 };
  measure(
    { name: 'Four like votes per request', setup, feed: (simulation) => simulation.votes(CHUNK, alike) },
    votes,
  );
}
