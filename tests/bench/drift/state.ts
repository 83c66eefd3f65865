// The size of the monitor's state, with 10,000 values of a tag and a new rater for every vote.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Simulation } from '../../operators/monitor/simulation.ts';
import { Traffic } from '../../operators/monitor/traffic.ts';
import { printHeader, printRow } from './table.ts';

export function state(): void {
  const folder = mkdtempSync(join(tmpdir(), 'plumbline-drift-'));
  const simulation = new Simulation({ folder });
  const traffic = new Traffic(simulation, { perDay: 100_000, outputs: 0.2 });
  let raters = 0;
  traffic.fault = (request) => {
    request.rater = `rater-${++raters}`;
    request.tags.set('account', String(Math.floor(10_000 * simulation.random())));
  };
  printHeader('Raters', 'State, MB', 'Pages and warnings');
  for (const goal of [100_000, 300_000, 1_000_000]) {
    while (raters < goal) traffic.step();
    simulation.save();
    const rows = ['cached', 'state'].flatMap((name) => simulation.store.table(name).page());
    const bytes = rows.reduce((sum, { value }) => sum + value.length, 0);
    printRow(
      raters,
      (bytes / 1e6).toFixed(2),
      simulation.incidents().filter(({ severity }) => severity !== 'info').length,
    );
  }
  rmSync(folder, { recursive: true });
}
