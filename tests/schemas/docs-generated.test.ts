import { expect, test } from 'vitest';
import { listSettings } from '../../schemas/config/list.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { REMEDIES } from '../../schemas/errors/index.ts';
import { topologyFor } from '../../topologies/graph.ts';
import { expectGenerated, table } from '../support/generated.ts';

function shown(fallback) {
  if (fallback === undefined) return '';
  if (typeof fallback !== 'string') return `\`${JSON.stringify(fallback)}\``;
  return fallback.includes(' ') ? fallback : `\`${fallback}\``;
}

test('every setting is described, and the table of settings is up to date', async () => {
  const settings = listSettings();
  expect(settings.filter(({ description }) => !description)).toEqual([]);
  const rows = settings.map(({ key, fallback, description, choices }) => {
    const unnamed = choices?.some((choice) => !description.includes(`\`${choice}\``));
    const list = unnamed ? ` One of ${choices.map((choice) => `\`${choice}\``).join(', ')}.` : '';
    return [`\`${key}\``, shown(fallback), description + list];
  });
  await expectGenerated('docs/configuration.md', table(['Setting', 'Default', 'Meaning'], rows));
});

test('the table of errors is up to date', async () => {
  const rows = Object.entries(REMEDIES).map(([code, remedy]) => [`\`${code}\``, remedy]);
  await expectGenerated('docs/errors.md', table(['Code', 'Remedy'], rows.sort()));
});

test('the diagram of the topology is up to date', async () => {
  const edges = topologyFor({ config: parseConfig({}), metrics: [] }).nodes.flatMap(
    ({ name, reads, writes, follows = [] }) => {
      return [
        ...reads.map((topic) => `${topic}([${topic}]) --> ${name}`),
        ...follows.map((topic) => `${topic}([${topic}]) -.-> ${name}`),
        ...writes.map((topic) => `${name} --> ${topic}([${topic}])`),
      ];
    },
  );
  await expectGenerated(
    'docs/architecture.md',
    ['```mermaid', 'flowchart LR', ...edges.map((edge) => `  ${edge}`), '```'].join('\n'),
  );
});
