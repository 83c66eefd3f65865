import { test } from 'vitest';
import { BUILT_IN_METRICS } from '../../../lib/metrics/index.ts';
import { expectGenerated, table } from '../../support/generated.ts';

function span([low, high]) {
  if (!Number.isFinite(low)) return `up to ${high}`;
  return Number.isFinite(high) ? `${low} to ${high}`.replace('-', '−') : `${low} or more`;
}

test('the tables of metrics are up to date', async () => {
  const families = [...new Set(BUILT_IN_METRICS.map(({ family }) => family))];
  const sections = families.map((family) => {
    const rows = BUILT_IN_METRICS.filter((metric) => metric.family === family).map(
      ({ name, description, range, needs, usesEncoder }) => [
        `\`${name}\``,
        description,
        span(range),
        [...needs, ...(usesEncoder ? ['`standard`'] : [])].join(', '),
      ],
    );
    return `### ${family[0].toUpperCase()}${family.slice(1)}\n\n${table(['Metric', 'Meaning', 'Range', 'Needs'], rows)}`;
  });
  await expectGenerated('docs/metrics.md', sections.join('\n\n'));
});
