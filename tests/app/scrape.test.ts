import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { scrape } from '../../app/scrape.ts';
import { CATALOGUE } from '../../schemas/prometheus/catalogue.ts';
import { drive, output } from '../support/driver.ts';
import { lacksProgram } from '../support/needs.ts';

const HOSTILE = '</script><b>"x"\n';
const scrapeOf = (run) => scrape({ summary: run.summary(), meters: run.pipeline.meters });
const samples = (text) => text.split('\n').filter((line) => /^\w/.test(line));

describe.skipIf(lacksProgram('promtool'))('a full scrape', () => {
  test('passes promtool, has the labels that the catalogue declares, and keeps a hostile name as text', async () => {
    const run = await drive();
    await run.send([
      ...simulateTraffic({ count: 2500, moreJudges: true }),
      output('x', { system: `${HOSTILE}\\y` }),
    ]);
    await run.pipeline.broadcast({ type: 'end' });
    const text = await scrapeOf(run);
    expect(spawnSync('promtool', ['check', 'metrics'], { input: text, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(text).toContain('plumbline_system_texts_total{system="</script><b>\\"x\\"\\n\\\\y"} 1\n');
    for (const { name, labels } of CATALOGUE) {
      const line = samples(text).find((sample) => sample.startsWith(`${name}{`)) ?? '';
      const found = [...line.matchAll(/[{,](\w+)="/g)].map(([, label]) => label);
      if (line) expect(found.sort(), name).toEqual(labels.toSorted());
    }
    expect(text).toMatch(/^plumbline_shap_share_ratio\{segment="all",metric="judge",family="user"\} 0\.\d/m);
  });
});

test("the series stay flat over 1,000 refits, and a removed segment's are gone at the next scrape", async () => {
  const settings = { minVotes: 5, retrain: { window: 12 } };
  const traffic = [...simulateTraffic({ count: 12, shapes: ['comparison'] })].map((record) => ({
    ...record,
    tags: { site: 'news' },
  }));
  const run = await drive({ ...settings, segmentTags: ['site'] });
  await run.send(traffic);
  await run.pipeline.broadcast({ type: 'end' });
  const first = await scrapeOf(run);
  for (let refit = 0; refit < 1000; refit++) await run.pipeline.broadcast({ type: 'end' });
  const last = await scrapeOf(run);
  expect(last).toContain('plumbline_refits_total{outcome="done"} 1001');
  expect(samples(last)).toHaveLength(samples(first).length);
  expect(last).toContain('segment="site=news"');

  const live = await drive({ ...settings, segmentTags: ['site'] }, { replay: false });
  await live.send(traffic);
  await live.pipeline.broadcast({ type: 'end' });
  await live.send(
    traffic.map((record) => ({ ...record, id: `${record.id}-2`, request: `${record.request}-2` })),
  );
  await live.pipeline.broadcast({ type: 'end' });
  expect(await scrapeOf(live)).toContain('segment="site=news"');
  await live.close();
  const without = await drive(settings, { replay: false, folder: live.folder });
  expect(await scrapeOf(without)).toContain('plumbline_agreement_ratio{segment="all"');
  expect(await scrapeOf(without)).not.toContain('site=news');
});
