// How notes, shifts and incidents about raters reach each place that shows them.
import { beforeAll, expect, test } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { renderReport } from '../../app/report/index.ts';
import { terminalSummary } from '../../app/report/terminal.ts';
import { scrape } from '../../app/scrape.ts';
import { around, incidentAbout, runRecords } from './report/summaries.ts';

let summary = null;
beforeAll(async () => {
  ({ summary } = await runRecords([...simulateTraffic({ count: 2000 })]));
});

const scrapeOf = (...alerts) => scrape({ summary: { ...summary, alerts }, meters: new Map() });

test('a note is shown, and is neither the headline nor in a series that a rule reads', async () => {
  const note = incidentAbout('judge', { severity: 'info', message: 'The mix of customers changed.' });
  const text = await scrapeOf(note);
  expect(text).not.toMatch(/^plumbline_incident_|^plumbline_incidents_open.* 1$/m);
  expect(text).toContain('plumbline_notes_open{kind="agreement"} 1');
  const [noted, quiet] = [[note], []].map((alerts) => terminalSummary({ ...summary, alerts }));
  expect(noted.split('\n')[0]).toBe(quiet.split('\n')[0]);
  expect(noted).toMatch(/Info +agreement-1: The mix of customers changed\./);
  expect(await renderReport({ ...summary, alerts: [note] })).toContain('class="incident info"');
});

test('a rater is named in the report and the terminal, and never in the scrape', async () => {
  const slice = { rater: 'ann', customer: 'acme' };
  const incident = incidentAbout('', { metrics: [], slice, message: 'The agreement of ann fell.' });
  const text = await scrapeOf(incident);
  expect(text).not.toMatch(/\bann\b|simulated-\d/);
  expect(text).toContain('slice="customer=acme"');
  expect(text).toContain('from 76.0% to 41.0% since 2027-01-04 10:00 UTC');
  expect(terminalSummary({ ...summary, alerts: [incident] })).toMatch(/^The feedback of rater ann /);
  expect(terminalSummary(summary)).toMatch(/Slices +\d+ by system.*Raters +Of \d+ raters, simulated-/s);
});

test.each([
  ['level', 7.25, '7.25'],
  ['length', 120, '120'],
  ['rate', 0.025, '2.5%'],
  ['favour', 0.12, '+12.0'],
])('a shift in %s is shown in its own unit', async (measure, value, shown) => {
  const slice = { customer: 'acme' };
  const drop = { ...incidentAbout('m').drops[0], signal: 'texts', measure, slice, after: around(value) };
  const alerts = [incidentAbout('m', { kind: 'shift', slice, drops: [drop] })];
  const [card] = /<article.*<\/article>/s.exec(await renderReport({ ...summary, alerts }));
  expect(card).toContain('<code>m</code> has shifted for customer <code>acme</code>');
  expect(card).toContain(`<td>${shown} <small>`);
});
