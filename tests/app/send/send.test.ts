import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openPoster } from '../../../app/send/post.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { clean } from '../../operators/clean/cleaning.ts';
import { plumbline, writeLines } from '../../support/cli.ts';

/** A loopback server that rejects lines holding "bad", unless `refuse` gives a status first. */
async function listen(refuse = () => undefined) {
  const [lines, tokens] = [[], []];
  const server = createServer(async (request, reply) => {
    const body = (await text(request)).split('\n');
    const refusal = refuse(body);
    tokens.push(request.headers.authorization);
    if (refusal === 'hang up') return request.socket.destroy();
    if (refusal) return reply.writeHead(refusal, refusal === 429 ? { 'retry-after': '2' } : {}).end();
    lines.push(...body);
    const rejections = body.flatMap((line, i) =>
      line.includes('bad') ? { line: i + 1, code: 'bad-json', reason: 'No.' } : [],
    );
    return reply.end(JSON.stringify({ duplicate: 0, rejections }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, lines, tokens };
}

describe('send', () => {
  it('stamps ids that are the same each time, keeps given ones, and names rejected lines', async () => {
    const { url, lines, tokens } = await listen();
    const file = writeLines([
      { text: 'x' },
      '',
      'bad',
      { text: 'x', id: null },
      { ID: 7, body: 'y' },
      { body: 'y' },
    ]);
    const first = await plumbline(['send', file, '--to', url, '--token', 's3']);
    await plumbline(['send', file, '--to', `${url}/v1/records`], { env: { PLUMBLINE_SERVE_TOKEN: 's3' } });
    expect(first).toEqual({
      code: 0,
      stdout: '5 read: 4 accepted, 0 duplicate, 1 rejected.\n',
      stderr: `${file}:3: No. [bad-json]\n`,
    });
    expect(tokens).toEqual(['Bearer s3', 'Bearer s3']);
    expect(lines.slice(5)).toEqual(lines.slice(0, 5));
    const { cleaned } = await clean(lines.slice(0, 5), { input: { fields: { text: 'body' } } });
    expect(cleaned.map(({ id }) => id.slice(0, 9))).toEqual(['000000001', '000000003', '7', '000000005']);
  });

  it('gives a file the same ids by name and through a pipe', async () => {
    const { url, lines } = await listen();
    const input = '{"text":"x"}\n{"text":"y"}';
    await plumbline(['send', writeLines([input]), '--to', url]);
    await plumbline(['send', '-', '--to', url], { input });
    expect([lines.length, new Set(lines).size]).toEqual([4, 2]);
  });

  it('sends all that it can read of a damaged file, and exits 1', async () => {
    const { url, lines } = await listen();
    const result = await plumbline([
      'send',
      writeLines(['[{"text":"x"},']),
      writeLines([{ text: 'y' }]),
      '--to',
      url,
    ]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('incomplete-input') });
    expect(lines).toHaveLength(2);
  });

  it("applies its own settings to a pipe, once, whatever the server's mapping", async () => {
    const { url, lines } = await listen();
    const fields = { source: 'text', text: 'brief' };
    const args = [
      'send',
      '-',
      '--to',
      url,
      '--set',
      `input.fields=${JSON.stringify(fields)}`,
      '--set',
      'input.thumbs=1,0',
    ];
    const { stderr } = await plumbline(args, {
      input: 'text,brief,thumb,time,score,mood\nLong.,Short.,0,5,2,ok\n',
    });
    expect(stderr).toContain('"mood" is unknown');
    expect((await clean(lines, { input: { fields } })).cleaned).toMatchObject([
      {
        prompt: { source: ['Long.'] },
        a: { text: 'Short.', scores: new Map([['score', 2]]) },
        thumb: 'down',
        time: 5000,
      },
    ]);
  });

  it('exits 1 when nothing is usable or the server refuses, and 2 without a destination', async () => {
    const file = writeLines(['bad']);
    const runs = [['--to', (await listen()).url], ['--to', (await listen(() => 401)).url], []];
    const results = await Promise.all(runs.map((args) => plumbline(['send', file, ...args])));
    expect(results.map(({ code }) => code)).toEqual([1, 1, 2]);
  });
});

describe('posting', () => {
  async function poster(refuse) {
    const server = await listen(refuse);
    const pauses = [];
    return { ...server, pauses, post: openPoster(server.url, parseConfig(), async (ms) => pauses.push(ms)) };
  }

  it('waits out back-pressure and a restart', async () => {
    const refusals = [429, 503, 'hang up'];
    const { post, lines, pauses } = await poster(() => refusals.shift());
    await post(['one']);
    expect([lines, pauses]).toEqual([['one'], [2000, 200, 400]]);
  });

  it('gives up on a long outage, and at once on a server that never answered', async () => {
    await expect((await poster(() => 503)).post(['one'])).rejects.toThrow(/503/);
    const { post, pauses } = await poster(() => 'hang up');
    await expect(post(['one'])).rejects.toThrow(/Cannot reach/);
    expect(pauses).toEqual([]);
  });

  it('halves a body that is too large, and keeps the line numbers', async () => {
    const { post, lines } = await poster((body) =>
      body.length > 2 || body.includes('huge') ? 413 : undefined,
    );
    const { rejections } = await post(['1', '2', 'huge', '4', 'bad']);
    expect(lines).toEqual(['1', '2', '4', 'bad']);
    expect(rejections).toMatchObject([{ line: 3, code: 'record-too-large' }, { line: 5 }]);
  });
});
