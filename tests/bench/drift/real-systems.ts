// Under one system name, the GPT-4 summaries of ragtruth.jsonl give way to Mistral's. No labels are used.
import { MINUTE, Simulation } from '../../operators/monitor/simulation.ts';
import { realTexts } from './real-texts.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

export async function realSystems(runs: number): Promise<void> {
  const { texts, metrics } = await realTexts(undefined, true);
  const systems = [...new Set(texts.map(({ system }) => system))];
  printHeader('150 summaries each, shuffled', 'Runs', 'With an incident', 'Median outputs after the change');
  const orders = [
    ...systems.slice(1).map((system) => [systems[0], system]),
    ...systems.map((system) => [system]),
  ];
  for (const order of orders) {
    const delays = seeds(runs).map((seed) => {
      const simulation = new Simulation({ seed, metrics });
      const stream = order.flatMap((name) =>
        texts
          .filter(({ system }) => system === name)
          .map((text) => ({ ...text, place: simulation.random() }))
          .sort((x, y) => x.place - y.place),
      );
      for (const [i, { values, sourceKind, quality }] of stream.entries()) {
        simulation.pass(MINUTE);
        simulation.output({ values, quality }, { sourceKind });
        if (i === stream.length - 1) simulation.finish();
        if (simulation.incidents().length > 0) return i - 149;
      }
      return Number.POSITIVE_INFINITY;
    });
    printRow(
      order.join(', then '),
      runs,
      delays.filter(Number.isFinite).length,
      order.length > 1 ? medianOf(delays) : '',
    );
  }
}
