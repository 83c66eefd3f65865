// What `serve` promises, whichever runtime is behind it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { comparison, figuresOf, QUICK } from '../services/figures.ts';
import { freshTopics, kcat, lacksBroker, messagesIn, useBroker } from '../services/kafka.ts';
import { flagsFor, killServers, startServer, TIMEOUTS, until } from '../services/server.ts';
import { plumbline, scratch, writeLines } from '../support/cli.ts';
import { DAY, monthOf, output } from '../support/driver.ts';
import { dataSet, lacksData, lacksProgram } from '../support/needs.ts';

vi.setConfig(TIMEOUTS);

const broker = useBroker();
afterEach(killServers);

const replays = new Map();
function replayed(file) {
  const run = async () => {
    const out = scratch();
    const { code, stderr } = await plumbline([
      'run',
      file,
      '--out',
      out,
      '--profile',
      'fast',
      ...flagsFor(QUICK),
    ]);
    expect(code, stderr).toBe(0);
    return JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
  };
  if (!replays.has(file)) replays.set(file, run());
  return replays.get(file);
}

const simulated = writeLines([
  ...simulateTraffic({ count: 600, shapes: ['comparison', 'output', 'feedback', 'malformed'] }),
]);

for (const runtime of ['embedded', 'kafka']) {
  describe.skipIf(runtime === 'kafka' && (lacksBroker() || lacksProgram('kcat')))(runtime, () => {
    const fresh = () => ({
      ...QUICK,
      'serve.data': scratch(),
      ...(runtime === 'kafka' && freshTopics(broker)),
    });

    async function expectSameAsRun(file) {
      const settings = fresh();
      const server = await startServer(settings);
      const kafka = () => ['--kafka', broker.address, '--set', `kafka.prefix=${settings['kafka.prefix']}`];
      const sent = await plumbline(['send', file, ...(runtime === 'kafka' ? kafka() : ['--to', server.url])]);
      expect(sent.code, sent.stderr).toBe(0);
      const expected = await replayed(file);
      expect(Object.keys(expected.segments.all.agreement).length).toBeGreaterThan(10);
      expect(figuresOf(await server.settled(expected.records.read))).toEqual(figuresOf(expected));
    }

    it('gives the counts, metric values and agreement of `run` on simulated traffic', () =>
      expectSameAsRun(simulated));

    it.skipIf(lacksData('openai.jsonl'))('and on openai.jsonl', () =>
      expectSameAsRun(dataSet('openai.jsonl')),
    );

    it('lists each rejection, counts an id once, and keeps text out of what it says', async () => {
      const settings = fresh();
      const server = await startServer(settings);
      const secret = 'xylophone';
      const { id: _, ...unnamed } = comparison('');
      const receipt = await server.post([
        comparison('c1', { source: secret }),
        `{"text": ${secret}}`,
        comparison('c1', { source: secret }),
        comparison('c1', { source: `another ${secret}` }),
        comparison('c2', { choice: secret }),
        unnamed,
        unnamed,
      ]);
      const records = { read: 7, accepted: 3, duplicate: 1, rejected: 3 };
      expect(receipt).toMatchObject(records);
      expect(receipt.rejections.map(({ line }) => line)).toEqual([2, 4, 5]);
      expect(receipt.rejections[1].code).toBe('id-conflict');
      expect((await server.read(7)).records).toEqual(records);
      expect(await server.post([comparison('c1', { source: secret })])).toMatchObject({ duplicate: 1 });

      const said = [JSON.stringify([receipt, await server.settled(8)]), await server.metrics()];
      if (runtime === 'kafka')
        said.push(await kcat(broker.address, ['-C', '-e', '-t', `${settings['kafka.prefix']}.rejected`]));
      expect(await server.stop()).toBe(0);
      expect([...said, ...server.lines].join('\n')).not.toContain(secret);
      expect(server.lines.map((line) => JSON.parse(line).msg).slice(-2)).toEqual(['stopping', 'stopped']);
    });

    it('joins votes that come early or after a restart, and counts a changed vote once', async () => {
      const settings = fresh();
      const vote = (about, choice, time) => ({ about, choice, rater: 'u7', time });
      let server = await startServer(settings);
      await server.post([vote('early', 'a')]);
      expect((await server.read(1)).votes).toMatchObject({ joined: 0, waiting: 1 });
      await server.post([comparison('early'), comparison('late'), output('o1')]);
      expect((await server.read(4)).votes).toMatchObject({ joined: 1, waiting: 0 });

      expect(await server.stop()).toBe(0);
      server = await startServer(settings);
      const midnight = Math.floor(Date.now() / 86_400_000) * 86_400_000 - 86_400_000;
      const [before, after] = [-60_000, 60_000].map((shift) => new Date(midnight + shift).toISOString());
      await server.post([vote('late', 'a', before), vote('late', 'a', after), vote('early', 'b')]);
      await server.post([output('o2')]);
      expect((await server.read(8)).votes).toEqual({ joined: 2, waiting: 0, expired: 0 });
      // The two outputs met across the restart, and are the only pair left to label.
      expect((await server.call('/v1/sample?n=5')).map(({ about }) => about.toSorted())).toEqual([
        ['o1', 'o2'],
      ]);
    });

    it('pairs a month of one system with the same month of another, sent after it', async () => {
      const server = await startServer(fresh());
      for (const system of ['v1', 'v2']) await server.post(monthOf(system, Date.now() - 40 * DAY));
      await server.read(600);
      expect(await server.call('/v1/sample?n=1000')).toHaveLength(300);
    });

    it('pairs neither a deleted output nor one whose id was taken', async () => {
      const server = await startServer(fresh());
      await server.post([output('kept'), output('deleted')]);
      await server.read(2);
      await server.call('/v1/admin/delete', JSON.stringify({ id: 'deleted' }));
      const requests = ['q1', 'q2', 'q3', 'q4'];
      await server.post(requests.map((request) => output('kept', { request })));
      await server.post(['r', ...requests].map((request) => output(`new-${request}`, { request })));
      expect((await server.read(11)).rejections).toEqual({ 'id-conflict': 4 });
      expect((await server.call('/v1/sample?n=9')).map(({ about }) => about.toSorted())).toEqual([
        ['kept', 'new-r'],
      ]);
    });

    it('raises an incident, which `admin accept` closes', async () => {
      const settings = { ...fresh(), 'watch.stale.records': '1s' };
      const server = await startServer(settings);
      await server.post(Array.from({ length: 20 }, (_, i) => comparison(`c${i}`)));
      const { id } = await until(async () => (await server.summary()).alerts[0]);
      expect((await plumbline(['admin', 'accept', id, '--reason', 'holiday', '--to', server.url])).code).toBe(
        0,
      );
      const accepted = { id, kind: 'stale', status: 'accepted', closed: { reason: 'holiday' } };
      expect((await server.summary()).alerts).toMatchObject([accepted]);
      if (runtime === 'embedded') return;
      const published = await messagesIn(broker.address, `${settings['kafka.prefix']}.alerts`);
      expect([published[0], published.at(-1)]).toMatchObject([{ id, status: 'open' }, accepted]);
    });

    it('swaps in a refit, and pins, rolls back and deletes on command', async () => {
      const settings = fresh();
      let server = await startServer(settings);
      const admin = async (...args) => (await plumbline(['admin', ...args, '--to', server.url])).code;
      const scoresWith = (model) =>
        until(async () => (await server.call('/v1/score', JSON.stringify(comparison('x')))).model === model);
      const starter = (await server.summary()).model.id;
      await scoresWith(starter);

      await server.post(simulateTraffic({ count: 800, shapes: ['comparison'] }));
      const { model } = await server.settled(800);
      expect(model).toMatchObject({ starter: false, pinned: false });
      await scoresWith(model.id);

      expect(await admin('pin', 'no-such-model')).toBe(1);
      expect(await admin('pin', starter)).toBe(0);
      expect(await admin('delete', 'c-1-1')).toBe(0);
      await scoresWith(starter);

      await server.stop();
      server = await startServer(settings);
      const restarted = await server.read(800);
      expect(restarted.votes.joined).toBe(799);
      expect(restarted.model).toMatchObject({ id: starter, pinned: true });
      await scoresWith(starter);
      expect(await admin('unpin')).toBe(0);
      const unpinned = (await server.summary()).model;
      expect(unpinned).toMatchObject({ starter: false, pinned: false });
      await scoresWith(unpinned.id);
    });
  });
}
