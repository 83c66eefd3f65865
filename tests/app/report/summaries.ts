import { readRecords } from '../../../app/read/index.ts';
import { terminalSummary } from '../../../app/report/terminal.ts';
import { runToFolder } from '../../../app/run/run.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { scratch, writeLines } from '../../support/cli.ts';

/** Runs records through the real pipeline. */
export async function runRecords(records, settings = {}) {
  const config = parseConfig({ profile: 'fast', workers: 1, search: { trials: 0 }, ...settings });
  const folder = scratch();
  return { folder, summary: await runToFolder(config, readRecords([writeLines(records)], config), folder) };
}

export const around = (value, margin = 0.03) => ({
  value,
  low: value - margin,
  high: value + margin,
  requests: 900,
});

/** An open `agreement` incident in which a metric fell from 76% to 41%. */
export function incidentAbout(metric, changes = {}) {
  const { cause = 'metric', segment = 'all' } = changes;
  const start = { time: '2027-01-04T10:00:00.000Z', atVote: 2000 };
  return {
    ...{
      id: 'agreement-1',
      kind: 'agreement',
      status: 'open',
      severity: 'page',
      metrics: [metric],
      segment,
      cause,
    },
    ...{
      message: `Agreement of ${metric} fell.`,
      system: null,
      slice: {},
      before: 0.76,
      after: 0.41,
      ...start,
      start,
    },
    drops: [
      {
        metric,
        segment,
        signal: 'votes',
        measure: 'agreement',
        slice: {},
        before: around(0.76),
        after: around(0.41),
        cause,
        expectedFromMix: null,
      },
    ],
    shares: [{ name: metric, family: false, before: 0.2, after: 0.02, reversed: false }],
    disagreements: [{ metric, ids: ['c1'] }],
    stopped: [],
    closed: null,
    ...changes,
  };
}

/** The terminal summary by label, with wrapped lines joined. */
export function said(summary) {
  const [headline, ...lines] = terminalSummary(summary)
    .replace(/\n {14}/g, ' ')
    .split('\n')
    .filter(Boolean);
  return { headline, ...Object.fromEntries(lines.map((line) => [line.slice(0, 14).trim(), line.slice(14)])) };
}
