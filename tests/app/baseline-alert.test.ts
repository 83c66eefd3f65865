import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawDraft } from '../../app/demo/drafts.ts';
import { drawStory } from '../../app/demo/stories.ts';
import { seededRandom } from '../../lib/statistics/random.ts';
import { plumbline, scratch, writeLines } from '../support/cli.ts';

const [REQUESTS, CHANGE_AT] = [700, 500];
const timeOf = (request) => new Date(Date.UTC(2026, 0, 5) + request * 10_000).toISOString();

/** What becomes of each simulated system's text after the change. */
const SYSTEMS = {
  steady: (text) => text,
  'cut-short': (text) => text.split(' ').slice(0, 8).join(' '),
  repeating: (text) => `${text.split(/(?<=\.) /)[0]} `.repeat(3),
};

test('with no votes, outputs that start to be cut short or to repeat themselves raise an incident each', async () => {
  const random = seededRandom(1);
  const records = Array.from({ length: REQUESTS }, (_, request) => request).flatMap((request) =>
    Object.entries(SYSTEMS).map(([system, spoil]) => {
      const story = drawStory(random, request);
      const { text } = drawDraft(random, story, 'large-v2');
      return {
        time: timeOf(request),
        system,
        source: story.source,
        text: request < CHANGE_AT ? text : spoil(text),
      };
    }),
  );
  const out = scratch();
  const run = await plumbline([
    'run',
    writeLines(records),
    '--profile',
    'fast',
    '--baseline',
    'star',
    '--out',
    out,
  ]);
  expect(run.code).toBe(0);

  const { alerts, votes } = JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
  expect(votes.joined).toBe(0);
  expect(alerts.map(({ system }) => system).sort()).toEqual(['cut-short', 'repeating']);
  for (const { time, drops } of alerts) {
    expect(time > timeOf(CHANGE_AT)).toBe(true);
    const { before, after } = drops.find(({ measure }) => measure === 'quality');
    expect(after.value).toBeLessThan(before.value);
  }
  expect(readFileSync(join(out, 'metrics.prom'), 'utf8')).toMatch(
    /^plumbline_\w*baseline\w*\{.*"steady".*\} 0\.\d+$/m,
  );
});
