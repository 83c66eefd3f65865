import { DAY, Simulation } from '../../operators/watch/simulation.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

const BUILT_IN = 28;

function daysToAlarm(simulation: Simulation): number {
  const [from, known] = [simulation.time, simulation.incidents().length];
  for (let day = 0; day < 4 && simulation.incidents().length === known; day++) simulation.dayOfThumbs(0.55);
  const incident = simulation.incidents()[known];
  return incident ? (Date.parse(incident.time) - from) / DAY : Number.POSITIVE_INFINITY;
}

export function thumbs(runs: number): void {
  printHeader('Unchanged days', 'Runs', 'False incidents', 'Days to the alarm: median', 'Slowest');
  for (const days of [30, 3, 1]) {
    let falseIncidents = 0;
    const delays = seeds(runs).map((seed) => {
      const simulation = new Simulation({ seed: 100 * days + seed, builtIn: BUILT_IN });
      for (let day = 0; day < days; day++) simulation.dayOfThumbs(0.7);
      falseIncidents += simulation.incidents().length;
      return daysToAlarm(simulation);
    });
    printRow(days, runs, falseIncidents, medianOf(delays).toFixed(2), Math.max(...delays).toFixed(2));
  }
}
