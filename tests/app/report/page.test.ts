import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { renderReport } from '../../../app/report/index.ts';
import { scratch } from '../../support/cli.ts';
import { lacksProgram } from '../../support/needs.ts';
import { PHONE, sidewaysScroll, useChromium } from './browser.ts';
import { around, incidentAbout, runRecords } from './summaries.ts';

const HOSTILE = '</script><b>"x"\n';
const IMAGE = "<img src=x onerror='alert(1)'>";
const SYSTEMS = { tiny: HOSTILE, small: '__proto__', terse: 'constructor', verbose: 'w'.repeat(150) };

function withHostileNames(record) {
  const rename = (side) =>
    side?.text && {
      system: SYSTEMS[side.system] ?? side.system,
      scores: Object.fromEntries([
        [IMAGE, side.scores.judge],
        ['constructor', side.scores.style],
      ]),
      ...(side.ratings && { ratings: { [IMAGE]: side.ratings.relevance } }),
    };
  const [a, b] = [record.a, record.b].map((side) => side && { ...side, ...rename(side) });
  return { ...record, ...rename(record), a, b, tags: record.tags && { site: IMAGE } };
}

async function saved(summary, options = {}) {
  const file = join(scratch(), 'report.html');
  writeFileSync(file, await renderReport(summary, options));
  return file;
}

let hostile = null;
beforeAll(async () => {
  const records = Array.from(simulateTraffic({ count: 1200, moreJudges: true }), withHostileNames);
  hostile = await runRecords(records, { segmentTags: ['site'], retrain: { votes: 600 } });
});

/** The real summary grown to every default limit. Records enter it only as counts, so a million change nothing else. */
function atTheLimits(summary) {
  const names = (kind, amount) =>
    Array.from({ length: amount }, (_, index) => `${kind}-${index}-`.padEnd(60, 'x'));
  const [systems, scores] = [names('system', 200), names('score', 64)];
  const each = (keys, value) => Object.fromEntries(keys.map((key) => [key, value]));
  // Whatever the summary says of one score, it now says of all 64.
  const grown = JSON.parse(JSON.stringify(summary), (key, value) =>
    key !== 'points' && value?.[IMAGE] !== undefined && key !== 'aspects'
      ? { ...each(scores, value[IMAGE]), ...value }
      : value,
  );
  const disagreements = names('id', 10).map((id) => ({ metric: scores[0], ids: [id, id] }));
  const drops = scores.flatMap((score) => incidentAbout(score).drops);
  const point = grown.history.at(-1);
  grown.records.read = 1_000_000;
  grown.systems = each(systems, grown.systems['base-v1']);
  grown.traffic = each(systems, grown.traffic['base-v1']);
  grown.thumbs.systems = each(systems, grown.thumbs.systems['base-v1']);
  grown.winRateStudy.all.systems = systems;
  grown.ratings.aspects = each(names('aspect', 8), grown.ratings.aspects[IMAGE]);
  grown.segments = {
    ...each(['low', 'mid', 'high', ...names('site=', 200)], grown.segments.all),
    all: grown.segments.all,
  };
  grown.history = Array.from({ length: 240 }, (_, index) => ({ ...point, atVote: 4000 * index }));
  grown.slices = names('tag', 66).flatMap((dimension) =>
    names('value', 100).map((value) => ({ ...grown.slices[0], dimension, value })),
  );
  grown.raters = names('rater', 1000).map((rater) => ({ rater, votes: 99, first: around(0.5) }));
  grown.monitors = Array(3000).fill({ ...grown.monitors[0], metric: scores[0], system: systems[0] });
  grown.alerts = Array(1000).fill(incidentAbout(scores[0], { metrics: scores, drops, disagreements }));
  return grown;
}

describe('the report', () => {
  it('stays under 2 MB with a million records, 200 systems and 64 scores', async () => {
    const page = await renderReport(atTheLimits(hostile.summary), {
      traceUrl: 'https://traces.example/t/{id}',
    });
    expect(page).toContain('system-199-');
    expect(page).toContain('score-63-');
    expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
  });

  it('is the same from summary.json as from the pipeline', async () => {
    expect(await renderReport(JSON.parse(JSON.stringify(hostile.summary)))).toBe(
      await renderReport(hostile.summary),
    );
  });
});

describe.skipIf(lacksProgram('chromium'))('the report, in Chromium', () => {
  const open = useChromium();

  it('keeps hostile names as text, and long ones within a phone’s width', async () => {
    const { page, troubles } = await open(join(hostile.folder, 'report.html'), { viewport: PHONE });
    expect(await page.locator('script, img, main b').count()).toBe(0);
    const systems = await page.textContent('#systems');
    for (const name of ['</script><b>"x"', '__proto__', 'constructor']) expect(systems).toContain(name);
    for (const part of ['header', '#agreement', '#ratings', '#model', '#judges'])
      expect(await page.textContent(part)).toContain(IMAGE);
    expect(await page.innerText('body')).not.toMatch(/NaN|undefined|native code|\[object/);
    expect(await sidewaysScroll(page)).toBe(0);
    expect(troubles).toEqual([]);
  });

  it('keeps a hostile id within its link’s query, and a hostile reason as text', async () => {
    const id = `"><b>&x=$&#/../\ud800`;
    const closed = { time: '2027-01-05T00:00:00.000Z', atVote: 2500, reason: IMAGE };
    const incident = incidentAbout(HOSTILE, {
      status: 'accepted',
      closed,
      disagreements: [{ metric: HOSTILE, ids: [id] }],
    });
    const traceUrl = 'https://traces.example/find?id={id}';
    const { page, troubles } = await open(
      await saved({ ...hostile.summary, alerts: [incident] }, { traceUrl }),
    );
    const link = new URL(await page.getAttribute('.incident a', 'href'));
    expect([link.pathname, ...link.searchParams]).toEqual(['/find', ['id', id.toWellFormed()]]);
    expect(await page.textContent('.incident')).toContain(IMAGE);
    expect(await page.locator('script, img, main b').count()).toBe(0);
    expect(troubles).toEqual([]);
  });

  it('says what input would fill each empty section', async () => {
    const { folder } = await runRecords([{ text: 'The ferry is late.' }]);
    const { page, troubles } = await open(join(folder, 'report.html'));
    const needs = {
      agreement: 'choice',
      history: 'refits',
      judges: 'scores',
      systems: 'system',
      'win-rates': '--anchor',
      ratings: 'ratings',
      model: 'votes',
      thumbs: 'thumb',
    };
    for (const [section, input] of Object.entries(needs))
      expect(await page.textContent(`#${section} .lacking`)).toContain(input);
    expect(await page.innerText('body')).not.toMatch(/NaN|undefined|null/);
    expect(await page.locator('svg').count()).toBe(0);
    expect(troubles).toEqual([]);
  });
});
