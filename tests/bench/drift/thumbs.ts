import { DAY, Simulation } from '../../operators/monitor/simulation.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

function daysToAlarm(simulation: Simulation): number {
  const [from, known] = [simulation.time, simulation.incidents().length];
  for (let day = 0; day < 4 && simulation.incidents().length === known; day++) simulation.dayOfThumbs(0.55);
  const incident = simulation.incidents()[known];
  return incident ? (Date.parse(incident.time) - from) / DAY : Number.POSITIVE_INFINITY;
}

export function thumbs(allRuns: number): void {
  printHeader('Unchanged days', 'Runs', 'False incidents', 'Days to the alarm: median', 'Slowest');
  // Built-in metrics add chances of a false alarm, but change nothing for the judge.
  for (const [days, builtIn, runs] of [
    [30, 28, Math.ceil(allRuns / 10)],
    [3, 0, allRuns],
    [1, 0, allRuns],
  ]) {
    let falseIncidents = 0;
    const delays = seeds(runs).map((seed) => {
      const simulation = new Simulation({ seed: 100 * days + seed, builtIn });
      for (let day = 0; day < days; day++) simulation.dayOfThumbs(0.7);
      falseIncidents += simulation.incidents().length;
      return daysToAlarm(simulation);
    });
    printRow(days, runs, falseIncidents, medianOf(delays).toFixed(2), Math.max(...delays).toFixed(2));
  }
}
