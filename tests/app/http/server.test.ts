import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { isLoopback } from '../../../app/http/access.ts';
import { errorFields } from '../../../app/http/log.ts';
import { comparison, QUICK } from '../../services/figures.ts';
import { jsonLines, killServers, spawnServer, startServer, until } from '../../services/server.ts';
import { plumbline, scratch } from '../../support/cli.ts';

type Server = Awaited<ReturnType<typeof startServer>>;
afterAll(killServers);

/** fetch() will not send a Host of our choosing. */
function statusWithHost(url, host) {
  return new Promise((resolve, reject) => {
    const done = (response) => resolve(response.resume().statusCode);
    request(`${url}/v1/summary`, { headers: { host } }, done).on('error', reject).end();
  });
}

describe('on loopback, without a token', () => {
  let server: Server;
  const post = (path, body, headers = {}) => server.fetch(path, { method: 'POST', body, headers });
  const refusal = async (reply) => [(await reply).status, (await (await reply).json()).code];

  beforeAll(async () => {
    const limits = { 'limits.bodyBytes': 100_000, 'serve.bodyRecords': 100 };
    server = await startServer({ ...QUICK, ...limits, 'serve.data': scratch() });
  });

  it('takes JSON Lines, an array or gzip, under any content type', async () => {
    const replies = [
      post('/v1/records', jsonLines([comparison('a1')]), {
        'content-type': 'application/x-www-form-urlencoded',
      }),
      post('/v1/records', JSON.stringify([comparison('a2')], null, 2), {
        'content-type': 'application/json',
      }),
      post('/v1/records', gzipSync(jsonLines([comparison('a3')])), { 'content-encoding': 'gzip' }),
    ];
    for (const reply of replies) expect(await (await reply).json()).toMatchObject({ read: 1, accepted: 1 });
  });

  it('refuses a bad body, and names the limit', async () => {
    const gzip = { 'content-encoding': 'gzip' };
    const large = await post('/v1/records', 'x'.repeat(3_000_000));
    expect([large.status, (await large.json()).message]).toEqual([
      413,
      expect.stringContaining('limits.bodyBytes'),
    ]);
    expect(await refusal(post('/v1/records', gzipSync(Buffer.alloc(50_000_000)), gzip))).toEqual([
      413,
      'body-too-large',
    ]);
    expect(await refusal(post('/v1/records', '{}\n'.repeat(101)))).toEqual([413, 'body-too-large']);
    expect(await refusal(post('/v1/records', 'not gzip', gzip))).toEqual([400, 'bad-request']);
    expect(await refusal(post('/v1/records', '{}', { 'content-encoding': 'br' }))).toEqual([
      415,
      'unknown-encoding',
    ]);
    expect(await refusal(post('/v1/records', ''))).toEqual([400, 'bad-request']);
    expect(await refusal(post('/v1/admin/pin', '{"model":7}'))).toEqual([400, 'bad-request']);
    expect(await refusal(post('/v1/admin/accept', '{"incident":"none"}'))).toEqual([404, 'unknown-incident']);
    expect(await refusal(server.fetch('/v1/sample?n=0'))).toEqual([400, 'usage']);
    expect(await refusal(server.fetch('/v2'))).toEqual([404, 'unknown-route']);
  });

  it('scores a comparison at once, and stores nothing of it', async () => {
    const { a, b } = comparison('');
    const score = (record) => server.call('/v1/score', JSON.stringify(record));
    const [forward, swapped] = await Promise.all([
      score(comparison('s')),
      score(comparison('s', { a: b, b: a })),
    ]);
    expect(forward.probabilityA).toBeGreaterThan(0.5);
    expect(forward.probabilityA + swapped.probabilityA).toBeCloseTo(1, 6);
    expect(forward.reasons.length).toBeGreaterThan(0);
    expect(forward.b.metrics).toEqual(swapped.a.metrics);
    expect(await score({ ...a, source: 'Fog.' })).toMatchObject({
      system: 'v1',
      quality: expect.any(Number),
    });
    await expect(score({ about: 's', choice: 'a' })).rejects.toMatchObject({ status: 400 });
    await expect(score({ a })).rejects.toMatchObject({ status: 400 });
    expect(await server.post([comparison('s', { choice: 'b' })])).toMatchObject({ accepted: 1 });
  });

  it('takes OTLP spans', async () => {
    const messages = JSON.stringify([{ role: 'assistant', parts: [{ type: 'text', content: 'Fog.' }] }]);
    const attributes = Object.entries({
      'gen_ai.output.messages': messages,
      'gen_ai.response.model': 'traced',
    }).map(([key, stringValue]) => ({ key, value: { stringValue } }));
    const spans = [{ traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), name: 'chat', attributes }];
    const json = { 'content-type': 'application/json' };
    const reply = await post(
      '/v1/traces',
      JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
      json,
    );
    expect([reply.status, await reply.json()]).toEqual([200, {}]);
    await until(async () => (await server.summary()).traffic.traced.texts === 1);
    expect((await post('/v1/logs', '{"resourceLogs":[]}', json)).status).toBe(200);
    const refused = await post('/v1/logs', '{', json);
    expect([refused.status, (await refused.json()).message]).toEqual([
      400,
      expect.stringContaining('[bad-otlp]'),
    ]);
  });

  it('shows a hostile system name as plain text in the report and the scrape', async () => {
    const system = '</script><b>"x"\n';
    await server.post([{ text: 'Fog.', system }]);
    await until(async () => (await server.metrics()).includes('system="</script><b>\\"x\\"'));
    const page = await server.fetch('/');
    expect(page.headers.get('content-type')).toContain('text/html');
    expect(await page.text()).not.toContain('</script><b>');
  });

  it('cannot be driven by a web page', async () => {
    const origin = { origin: 'https://example.com' };
    expect(await refusal(post('/v1/records', jsonLines([comparison('x')]), origin))).toEqual([
      403,
      'foreign-page',
    ]);
    expect(await statusWithHost(server.url, 'rebound.example.com:8080')).toBe(403);
    expect(await statusWithHost(server.url, 'localhost:8080')).toBe(200);
    expect(await statusWithHost(server.url, '[::1]:8080')).toBe(200);
  });

  it('names a port that is taken', async () => {
    const second = spawnServer({ 'serve.data': scratch(), 'serve.port': new URL(server.url).port });
    expect(await second.exited).toBe(1);
    expect(second.lines.join()).toContain('[cannot-listen]');
  });
});

describe('tokens', () => {
  it('only loopback may go without one', async () => {
    expect(['127.0.0.1', '127.8.9.1', '::1', 'localhost'].map(isLoopback)).not.toContain(false);
    expect(['0.0.0.0', '::', '10.0.0.1', '127.0.0.1.example.com'].map(isLoopback)).not.toContain(true);
    const { code, stderr } = await plumbline(['serve', '--host', '0.0.0.0', '--data', scratch()]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('[token-needed]')]);
  });

  it('guard all but the probes, and serve as the password in a browser', async () => {
    const server = await startServer({ ...QUICK, 'serve.data': scratch(), 'serve.token': 'open-sesame' });
    const status = async (path, authorization, method = 'GET') =>
      (await fetch(`${server.url}${path}`, { method, headers: authorization ? { authorization } : {} }))
        .status;
    for (const path of ['/', '/metrics', '/v1/summary', '/v1/sample']) {
      expect([await status(path), await status(path, 'Bearer open-sesam')]).toEqual([401, 401]);
      expect(await status(path, 'Bearer open-sesame')).toBe(200);
    }
    for (const path of ['/v1/records', '/v1/score', '/v1/traces', '/v1/admin/unpin'])
      expect(await status(path, 'Bearer wrong', 'POST')).toBe(401);
    expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 200]);
    expect((await fetch(server.url)).headers.get('www-authenticate')).toContain('Basic');
    expect(await status('/', `Basic ${btoa('anyone:open-sesame')}`)).toBe(200);

    const unpin = (env) => plumbline(['admin', 'unpin', '--to', server.url], { env });
    expect((await unpin({})).stderr).toContain('[wrong-token]');
    expect((await unpin({ PLUMBLINE_SERVE_TOKEN: 'open-sesame' })).code).toBe(0);
    expect(server.lines.join()).not.toContain('open-sesame');
  });
});

it('a part of the topology without Kafka, an unknown operator and no broker are wrong usage', async () => {
  for (const flag of ['--operators=featurize', '--operators=polish', '--kafka='])
    expect((await plumbline(['serve', flag])).code).toBe(2);
});

it("an unexpected error is logged without its message, which may quote a user's text", () => {
  const fields = JSON.stringify(errorFields(new SyntaxError('Unexpected "private\n    at words"')));
  expect(fields).toContain('server.test.ts');
  expect(fields).not.toMatch(/private|words/);
});
