import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { openSender } from '../../../topologies/kafka/sender.ts';
import { comparison, QUICK } from '../../services/figures.ts';
import { lacksOwnBroker } from '../../services/kafka.ts';
import { type Broker, freePort, startBroker } from '../../services/kafka-broker.ts';
import { flagsFor, killServers, startServer, TIMEOUTS } from '../../services/server.ts';
import { plumbline, scratch } from '../../support/cli.ts';
import { lacksProgram } from '../../support/needs.ts';

vi.setConfig(TIMEOUTS);

const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'];
const PASSWORD = 'made-up-for-this-test';

describe.skipIf(lacksOwnBroker() || lacksProgram('openssl'))('a broker with TLS and SASL', () => {
  const folder = scratch();
  const [cert, key, keystore] = ['cert.pem', 'key.pem', 'keys.p12'].map((name) => join(folder, name));
  const ports = { SASL_SSL: 0, SSL: 0 };
  let broker: Broker;

  beforeAll(async () => {
    const openssl = (...args) => execFileSync('openssl', args, { stdio: 'pipe' });
    const subject = ['-subj', '/CN=broker', '-addext', 'subjectAltName=IP:127.0.0.1'];
    openssl('req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject);
    openssl(
      'pkcs12',
      '-export',
      '-in',
      cert,
      '-inkey',
      key,
      '-out',
      keystore,
      '-passout',
      `pass:${PASSWORD}`,
    );
    Object.assign(ports, { SASL_SSL: await freePort(), SSL: await freePort() });
    const login = (mechanism, module) => ({
      [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module};`,
    });
    broker = await startBroker({
      listeners: ports,
      format: ['256', '512'].flatMap((bits) => [
        '--add-scram',
        `SCRAM-SHA-${bits}=[name=app,password=${PASSWORD}]`,
      ]),
      properties: {
        'ssl.keystore.type': 'PKCS12',
        'ssl.keystore.location': keystore,
        'ssl.keystore.password': PASSWORD,
        'ssl.truststore.type': 'PEM',
        'ssl.truststore.location': cert,
        'listener.name.ssl.ssl.client.auth': 'required',
        'sasl.enabled.mechanisms': [...MECHANISMS, 'oauthbearer'].join().toUpperCase(),
        // The broker checks a token's expiry and scope, and takes it unsigned.
        ...login(
          'oauthbearer',
          'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka"',
        ),
        ...login('plain', `plain.PlainLoginModule required user_app="${PASSWORD}"`),
        ...login('scram-sha-256', 'scram.ScramLoginModule required'),
        ...login('scram-sha-512', 'scram.ScramLoginModule required'),
      },
    });
  });
  afterAll(async () => {
    await killServers();
    await broker?.remove();
  });

  const settings = (password = PASSWORD) => ({
    'kafka.brokers': `127.0.0.1:${ports.SASL_SSL}`,
    'kafka.tls.ca': cert,
    'kafka.sasl.mechanism': 'scram-sha-512',
    'kafka.sasl.username': 'app',
    'kafka.sasl.password': password,
  });

  it('takes records by PLAIN, both SCRAMs and a client certificate', async () => {
    const server = await startServer({ ...QUICK, ...settings(), 'serve.data': scratch() });
    const logins = MECHANISMS.map((mechanism) => ({
      brokers: [`127.0.0.1:${ports.SASL_SSL}`],
      tls: { ca: cert },
      sasl: { mechanism, username: 'app', password: PASSWORD },
    }));
    const mutual = { brokers: [`127.0.0.1:${ports.SSL}`], tls: { ca: cert, cert, key } };
    for (const [i, kafka] of [...logins, mutual].entries()) {
      const sender = await openSender(parseConfig({ kafka }));
      await sender.send([JSON.stringify(comparison(`c${i}`))]).finally(() => sender.close());
    }
    expect((await server.read(4)).records.accepted).toBe(4);
    expect(await server.stop()).toBe(0);
    expect(server.lines.join()).not.toContain(PASSWORD);
  });

  it('logs in by OAUTHBEARER with one token, and tells a refusal from an outage', async () => {
    let issued = 0;
    const endpoint = createServer(async (request, response) => {
      const form = new URLSearchParams(await text(request));
      const known = request.headers.authorization === `Basic ${btoa(`app:${PASSWORD}`)}`;
      if (request.url === '/down') return response.writeHead(503).end();
      if (!known || form.get('grant_type') !== 'client_credentials') return response.writeHead(401).end('{}');
      const claims = { sub: 'app', scope: form.get('scope'), exp: Math.floor(Date.now() / 1000) + 3600 };
      const parts = [{ alg: 'none' }, claims].map((part) =>
        Buffer.from(JSON.stringify(part)).toString('base64url'),
      );
      issued++;
      response.end(JSON.stringify({ access_token: `${parts.join('.')}.`, expires_in: 3600 }));
    }).listen(0, '127.0.0.1');
    await once(endpoint, 'listening');
    const url = `http://127.0.0.1:${endpoint.address().port}`;
    const oauth = { mechanism: 'oauthbearer', tokenEndpoint: url, scope: 'kafka', extensions: ['pool=a=1'] };
    const flat = Object.entries(oauth).map(([name, value]) => [`kafka.sasl.${name}`, value]);
    const server = await startServer({
      ...QUICK,
      ...settings(),
      ...Object.fromEntries(flat),
      'kafka.prefix': 'oauth',
      'serve.data': scratch(),
    });
    await server.post([comparison('c1')]);
    await server.read(1);
    expect(await server.stop()).toBe(0);
    expect(issued).toBe(1);
    expect(server.lines.join()).not.toContain(PASSWORD);

    const codes = [{ password: 'guess' }, { scope: 'other' }, { tokenEndpoint: `${url}/down` }].map(
      (change) => {
        const sasl = { ...oauth, username: 'app', password: PASSWORD, ...change };
        const kafka = { brokers: [`127.0.0.1:${ports.SASL_SSL}`], tls: { ca: cert }, sasl };
        return openSender(parseConfig({ kafka })).catch(({ code }) => code);
      },
    );
    expect(await Promise.all(codes)).toEqual(['kafka-login', 'kafka-login', 'kafka-unavailable']);
    endpoint.close();
  });

  it('`check` tells a wrong password from an unknown authority and a missing broker', async () => {
    const { 'kafka.tls.ca': _, ...untrusting } = { ...settings(), 'kafka.tls.enabled': true };
    const cases = [
      settings(),
      settings('guess'),
      untrusting,
      { 'kafka.brokers': `127.0.0.1:${await freePort()}` },
    ];
    const results = await Promise.all(
      cases.map((one) => plumbline(['check', '--profile', 'fast', ...flagsFor(one)])),
    );
    expect(results.map(({ code, stdout }) => [code, stdout.match(/\[(.*)\]/)?.[1]])).toEqual([
      [0, undefined],
      [1, 'kafka-login'],
      [1, 'kafka-tls'],
      [1, 'kafka-unreachable'],
    ]);
  });
});
