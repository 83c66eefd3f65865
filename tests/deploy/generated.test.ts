import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { buildDashboard } from '../../deploy/grafana/dashboards.ts';
import { DASHBOARDS } from '../../deploy/grafana/panels.ts';
import { RULE_GROUPS } from '../../deploy/prometheus/rules.ts';
import { CATALOGUE } from '../../schemas/prometheus/catalogue.ts';
import { expectGenerated, ROOT, table } from '../support/generated.ts';

const rules = RULE_GROUPS.flatMap((group) => group.rules);

test('rules.yaml is up to date', async () => {
  const yaml = `# Generated from rules.ts by \`npm run generate\`.\n${stringify({ groups: RULE_GROUPS }, { lineWidth: 0 })}`;
  await expect(yaml).toMatchFileSnapshot(join(ROOT, 'deploy/prometheus/rules.yaml'));
});

test.each(DASHBOARDS)('the dashboard $uid is up to date', async (board) => {
  const json = `${JSON.stringify(buildDashboard(board), null, 1)}\n`;
  await expect(json).toMatchFileSnapshot(join(ROOT, `deploy/grafana/dashboards/${board.uid}.json`));
});

test.each(DASHBOARDS)('$uid names every line, bar and incident', (board) => {
  const { panels, annotations } = buildDashboard(board);
  for (const { type, options, fieldConfig, targets } of panels) {
    if (type === 'timeseries') expect(options.legend.showLegend).toBe(true);
    if (type !== 'bargauge') continue;
    // One display name and one scale serve the whole panel.
    const { displayName, unit, max } = fieldConfig.defaults;
    const legend = displayName.replace(/\$\{__field\.labels\.(\w+)\}/g, '{{$1}}');
    expect(targets.map(({ legendFormat }) => legendFormat)).toEqual([legend]);
    expect([unit, max]).toEqual(['percentunit', 1]);
  }
  const [{ expr, titleFormat, textFormat, tagKeys }] = annotations.list;
  const shown = `${titleFormat} ${textFormat}`.match(/(?<=\{\{)\w+/g).concat(tagKeys.split(','));
  expect(shown.sort()).toEqual(/by \((.*?)\)/.exec(expr)[1].split(', ').sort());
  expect(JSON.stringify(panels)).not.toContain('=\\"$');
});

test("the docs' table of series is up to date", async () => {
  const rows = CATALOGUE.map(({ name, type, labels, help }) => [
    `\`${name}\``,
    type,
    labels.join(', '),
    help,
  ]);
  await expectGenerated('docs/monitoring.md', table(['Series', 'Type', 'Labels', 'Meaning'], rows));
});

test('rules and dashboards name only series in the catalogue', () => {
  const names = CATALOGUE.map(({ name }) => name);
  const queries = [...rules.map(({ expr }) => expr), ...DASHBOARDS.map((board) => JSON.stringify(board))];
  for (const [name] of queries.join(' ').matchAll(/(plumbline|process)_\w+/g)) {
    expect(names).toContain(name.replace(/_bucket$/, ''));
  }
});

test.each(rules)('the runbook of $alert exists', ({ annotations }) => {
  const [, page, heading] = /(docs\/.*)#(.*)/.exec(annotations.runbook_url);
  expect(readFileSync(join(ROOT, page), 'utf8')).toMatch(new RegExp(`^#+ ${heading}$`, 'im'));
});
