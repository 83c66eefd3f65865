// Runs the commands of docs/feedback.md, in order and as written.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { jsonLines, killServers, startServer } from '../../services/server.ts';
import { CLI, readLines, scratch } from '../../support/cli.ts';
import { Month } from './month.ts';

const page = readFileSync(join(import.meta.dirname, '../../../docs/feedback.md'), 'utf8');
const blocks = (kind) =>
  [...page.matchAll(RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
const commands = blocks('sh');
const folder = scratch();
const write = (name, records) => writeFileSync(join(folder, name), jsonLines(records));
const summary = () => JSON.parse(readFileSync(join(folder, 'out/summary.json'), 'utf8'));

function next(env = {}): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const script = `plumbline() { "$NODE" "$CLI" "$@"; }\nset -e\n${commands.shift()}`;
  const options = {
    cwd: folder,
    env: {
      ...process.env,
      NODE: process.execPath,
      CLI,
      PLUMBLINE_SEARCH_TRIALS: '0',
      PLUMBLINE_WORKERS: '1',
      ...env,
    },
  };
  return new Promise((resolve) => {
    execFile('sh', ['-c', script], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

afterAll(killServers);

test('a month of work', async () => {
  const month = new Month();
  writeFileSync(join(folder, 'plumbline.yaml'), blocks('yaml')[0]);
  for (const week of [1, 2, 3, 4]) write(`week-${week}.jsonl`, month.week(week));

  expect(await next()).toMatchObject({ code: 0 });
  expect(summary()).toMatchObject({ votes: { joined: 0 }, alerts: [], thumbs: { count: 600 } });
  expect(summary().thumbs.auc.judge.low).toBeGreaterThan(0.6);
  expect(summary().judges.judge.coverage.texts).toBeCloseTo(0.6, 1);

  expect(await next()).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/^Can't tell yet.*About 380 more votes/s),
  });

  expect(await next()).toMatchObject({ code: 0, stderr: '' });
  const lines = readLines(join(folder, 'to-label.jsonl'));
  expect(lines).toHaveLength(300);
  write('votes.jsonl', month.vote(lines));
  write(
    'scores.jsonl',
    month.score(
      lines.flatMap(({ needs }) => needs),
      'judge',
      0.08,
    ),
  );
  write(
    'judge-2.jsonl',
    month.score(
      lines.flatMap(({ show }) => show),
      'judge@2',
      0.02,
    ),
  );

  const gate = await next();
  expect(gate).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/^v2 is better than v1/) });
  expect(gate.stdout).toContain('240 on 240 requests, and 60 targeted');

  const byScore = await next();
  expect(byScore).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^### .*going by `judge`.*not confirmed/s),
  });

  expect(await next()).toMatchObject({ code: 3 });
  expect(summary().alerts).toContainEqual(
    expect.objectContaining({ kind: 'agreement', status: 'open', metrics: ['judge'] }),
  );
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).toContain('https://traces.example.com/w4-');

  expect(await next()).toMatchObject({ code: 0 });
  const [{ older, newer, agreement }] = summary().judgeVersions;
  expect([older, newer]).toEqual(['judge', 'judge@2']);
  expect(agreement.gain.value).toBeGreaterThan(0);

  const server = await startServer({ 'serve.data': scratch() });
  expect(await next({ URL: server.url })).toMatchObject({ code: 0 });
  await server.read(1800);
  expect(await next({ URL: server.url })).toMatchObject({ code: 0, stderr: '' });
  const live = readLines(join(folder, 'next.jsonl'));
  expect(live).toHaveLength(50);
  await server.post(live.map((line) => ({ ...line, choice: line.show[0].side })));
  expect((await server.read(1850)).votes.joined).toBe(50);

  expect(commands).toEqual([]);
});
