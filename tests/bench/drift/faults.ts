// How soon each fault in production traffic is raised, and whether in the right place.
import { defectsAmong } from '../../../lib/metrics/defects.ts';
import { FAULTS, type Fault, inject, isPlaced } from '../../operators/monitor/faults.ts';
import { TENTH } from '../../operators/monitor/traffic.ts';
import { realTexts, TEXT_FAULTS } from './real-texts.ts';
import { medianOf, printHeader, printRow, seeds } from './table.ts';

function report(fault: Fault, runs: number, metrics?, texts?): void {
  const outcomes = seeds(runs).map((seed) => inject(fault, { seed, metrics }, texts));
  const share = (holds: (outcome) => boolean): string =>
    `${Math.round((100 * outcomes.filter(holds).length) / runs)}%`;
  printRow(
    fault.name,
    `${medianOf(outcomes.map(({ delay }) => delay)).toLocaleString('en')} ${fault.unit}`,
    share(({ delay }) => Number.isFinite(delay)),
    share((outcome) => isPlaced(fault, outcome)),
    share(({ incidents }) => incidents.length === 1),
  );
}

export async function faults(runs: number): Promise<void> {
  printHeader('Fault', 'Median delay', 'Caught', 'Right slice', 'One incident');
  for (const fault of FAULTS) report(fault, runs);

  const { texts, metrics } = await realTexts();
  const [unit, limit] = ['outputs', 5000] as const;
  for (const [name, edit] of Object.entries(TEXT_FAULTS)) {
    const { texts: edited } = await realTexts(edit);
    const at = (share: number) => (request, random) => {
      if (random() < share) request.text = edited[request.text.index];
    };
    report(
      { name: `A system ${name} in a fifth of its texts`, unit, limit, after: at(0.2) },
      runs,
      metrics,
      texts,
    );
    const after = (request, random) => request.customer === TENTH && at(0.5)(request, random);
    report(
      { name: '… in half of one customer’s', unit, limit, after, slice: { customer: TENTH } },
      runs,
      metrics,
      texts,
    );
    if (name !== 'invents figures') continue;
    const [defect] = defectsAmong(metrics).filter(({ metric }) => metric.name === 'unsupported_numbers');
    const clean = texts.filter(({ values }) => defect.of(values) === 0);
    report(
      { name: '… in 20% of its texts, from 2%', unit, limit, before: at(0.02), after: at(0.2) },
      runs,
      metrics,
      clean,
    );
  }
}
