import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { BlockList, isIP } from 'node:net';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host === 'localhost' : LOOPBACK.check(host, family === 4 ? 'ipv4' : 'ipv6');
}

export function checkExposure({ serve }: Config): void {
  if (serve.token === undefined && !isLoopback(serve.host))
    throw new PlumblineError('token-needed', `${serve.host} is not loopback, and no token is set.`);
}

/** A bearer token, or the password of basic authentication, which is what a browser can be asked for. */
function offeredToken(authorization = ''): string {
  const [scheme, credentials = ''] = authorization.split(/ +/);
  if (scheme.toLowerCase() === 'bearer') return credentials;
  if (scheme.toLowerCase() !== 'basic') return '';
  const login = Buffer.from(credentials, 'base64').toString();
  return login.slice(login.indexOf(':') + 1);
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Throws unless the request is allowed. */
export function checkAccess({ method, headers }: IncomingMessage, token: string | undefined): void {
  // Against CSRF: only browsers send Origin, they attach a saved password, and our pages never write.
  if (headers.origin !== undefined && method !== 'GET' && method !== 'HEAD')
    throw new PlumblineError('foreign-page', 'A web page may not write to this server.');
  if (token !== undefined) {
    if (timingSafeEqual(digest(offeredToken(headers.authorization)), digest(token))) return;
    throw new PlumblineError('wrong-token', `The token is ${headers.authorization ? 'wrong' : 'missing'}.`);
  }
  // Against DNS rebinding: a site can point its own name at 127.0.0.1, but Host still holds that name.
  const host = (headers.host ?? 'localhost').toLowerCase().replace(/:\d+$/, '');
  if (!isLoopback(host.replace(/^\[(.*)\]$/, '$1')))
    throw new PlumblineError('foreign-page', 'Without a token, only loopback names reach this server.');
}
