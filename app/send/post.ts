import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';

export interface Receipt {
  duplicate: number;
  /** `line` counts from 1 within what was sent. */
  rejections: { line: number; code: string; reason: string }[];
}

/** How long an outage may last. A 429 is back-pressure from a working pipeline, and is waited out. */
const PATIENCE_MS = 120_000;
const OUTAGE = [502, 503, 504];

function recordsUrl(address: string): URL {
  const text = address.includes('://') ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new PlumblineError(
      'usage',
      '--to takes an address such as http://127.0.0.1:8080, with no password in it.',
    );
  }
  url.pathname = `${url.pathname.replace(/\/*(v1\/records\/?)?$/, '')}/v1/records`;
  return url;
}

interface Reply {
  /** 0 when there was no answer. */
  status: number;
  retryAfterMs: number;
  body: Partial<Receipt> & { message?: string };
}

/** Posts JSON Lines to `serve`. Every record has an id, so sending a batch again is safe. */
export function openPoster(
  address: string,
  token: string | undefined,
  wait: (ms: number) => Promise<unknown> = sleep,
): (lines: string[]) => Promise<Receipt> {
  const url = recordsUrl(address);
  const headers = {
    'content-type': 'application/x-ndjson',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  let hasAnswered = false;

  async function attempt(lines: string[]): Promise<Reply> {
    try {
      // A redirect is not followed: it could lead the records and the token elsewhere.
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body: lines.join('\n'),
        redirect: 'manual',
      });
      hasAnswered = true;
      const isJson = response.headers.get('content-type')?.includes('json');
      const text = await response.text();
      const retryAfterMs = Number(response.headers.get('retry-after')) * 1000;
      return { status: response.status, retryAfterMs, body: (isJson && text && JSON.parse(text)) || {} };
    } catch (error) {
      return { status: 0, retryAfterMs: 0, body: { message: messageOf((error as Error).cause ?? error) } };
    }
  }

  async function postInHalves(lines: string[]): Promise<Receipt> {
    const half = lines.length >> 1;
    const first = await post(lines.slice(0, half));
    const second = await post(lines.slice(half));
    const later = second.rejections.map((rejection) => ({ ...rejection, line: rejection.line + half }));
    return { duplicate: first.duplicate + second.duplicate, rejections: [...first.rejections, ...later] };
  }

  async function post(lines: string[]): Promise<Receipt> {
    let outageMs = 0;
    for (let backoff = 100; ; backoff = Math.min(2 * backoff, 5000)) {
      const { status, retryAfterMs, body } = await attempt(lines);
      if (status < 300 && body.rejections)
        return { duplicate: body.duplicate ?? 0, rejections: body.rejections };
      if (status === 413 && lines.length > 1) return postInHalves(lines);
      if (status === 413) {
        const reason = "The record is over the server's limit for a body (limits.bodyBytes).";
        return { duplicate: 0, rejections: [{ line: 1, code: 'record-too-large', reason }] };
      }
      const pause = Math.min(retryAfterMs || backoff, 60_000);
      const isOutage = OUTAGE.includes(status) || (status === 0 && hasAnswered);
      outageMs = isOutage ? outageMs + pause : 0;
      if (status !== 429 && !(isOutage && outageMs <= PATIENCE_MS)) {
        const what = status === 0 ? `Cannot reach ${url.origin}` : `${url.origin} answered ${status}`;
        const hint = status === 401 ? ' Give the token with --token or PLUMBLINE_SERVE_TOKEN.' : '';
        throw new PlumblineError(
          'send-failed',
          `${what}: ${body.message ?? 'is it a Plumbline server?'}${hint}`,
        );
      }
      await wait(pause);
    }
  }

  return post;
}
