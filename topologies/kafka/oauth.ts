import type { Mechanism } from 'kafkajs';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Config } from '../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';

type Sasl = Config['kafka']['sasl'];

const TIMEOUT = 5000;
const tokenResponse = z.object({ access_token: z.string(), expires_in: z.coerce.number().catch(60) });

/** OAuth 2's client credentials grant (RFC 6749, section 4.4). No error quotes the answer, which may hold a secret. */
async function requestToken(sasl: Sasl): Promise<z.infer<typeof tokenResponse>> {
  const { tokenEndpoint = '', username = '', password = '', scope } = sasl;
  const credentials = btoa(`${encodeURIComponent(username)}:${encodeURIComponent(password)}`);
  const response = await fetch(tokenEndpoint, {
    method: 'POST',
    headers: { authorization: `Basic ${credentials}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT),
  }).catch((error) => {
    const why = messageOf(error.cause ?? error);
    throw new PlumblineError('kafka-unavailable', `Cannot reach kafka.sasl.tokenEndpoint: ${why}.`);
  });
  const { data } = tokenResponse.safeParse(await response.json().catch(() => null));
  if (response.ok && data) return data;
  throw new PlumblineError(
    response.status >= 500 || response.status === 429 ? 'kafka-unavailable' : 'kafka-login',
    `kafka.sasl.tokenEndpoint answered ${response.status}, with no token.`,
  );
}

/**
 * SASL OAUTHBEARER (RFC 7628). kafkajs's own ignores the broker's answer, so a refused token would look like a
 * broken connection. All of a client's connections share one token, for half of its life.
 */
export function oauthBearer(sasl: Sasl): Mechanism {
  const cache = new LRUCache<'token', string>({
    max: 1,
    async fetchMethod(_key, _stale, { options }): Promise<string> {
      const { access_token, expires_in } = await requestToken(sasl);
      options.ttl = Math.max(1, Math.floor(expires_in * 500));
      return access_token;
    },
  });
  const authenticationProvider: Mechanism['authenticationProvider'] = ({ saslAuthenticate }) => ({
    async authenticate(): Promise<void> {
      const parts = ['n,,', `auth=Bearer ${await cache.forceFetch('token')}`, ...sasl.extensions, '', ''];
      // Both the request and the answer begin with their length, in four bytes.
      const request = Buffer.from(`\0\0\0\0${parts.join('\x01')}`);
      request.writeInt32BE(request.length - 4);
      const refusal = await saslAuthenticate({
        request: { encode: () => request },
        response: { decode: (bytes) => bytes, parse: (bytes) => bytes.subarray(4).toString() },
      });
      if (refusal) throw new PlumblineError('kafka-login', `Kafka refused the token: ${refusal}.`);
    },
  });
  return { mechanism: 'oauthbearer', authenticationProvider };
}
