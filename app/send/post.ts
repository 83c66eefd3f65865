import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../schemas/config/index.ts';
import { hasErrorCode } from '../../schemas/errors/index.ts';
import { callServer, ServerError } from '../http/client.ts';

export interface Outcome {
  duplicate: number;
  /** `line` counts from 1 within what was sent. */
  rejections: { line: number; code: string; reason: string }[];
}

/** How long an outage may last. A 429 is back-pressure from a working pipeline, and is retried without limit. */
const OUTAGE_TIMEOUT_MS = 120_000;
const OUTAGE_STATUSES = [502, 503, 504];

/** Posts JSON Lines to `serve`. Every record has an id, so sending a batch again is safe. */
export function openPoster(
  address: string,
  config: Config,
  wait: (ms: number) => Promise<unknown> = sleep,
): (lines: string[]) => Promise<Outcome> {
  const base = address.replace(/\/v1\/records\/?$/, '');
  // If the server has never answered, the address is probably wrong. If it has, it may be restarting.
  let hasAnswered = false;

  async function postInHalves(lines: string[]): Promise<Outcome> {
    if (lines.length === 1) {
      const reason = "The record is over the server's limit for a body (limits.bodyBytes).";
      return { duplicate: 0, rejections: [{ line: 1, code: 'record-too-large', reason }] };
    }
    const half = lines.length >> 1;
    const first = await post(lines.slice(0, half));
    const second = await post(lines.slice(half));
    const later = second.rejections.map((rejection) => ({ ...rejection, line: rejection.line + half }));
    return { duplicate: first.duplicate + second.duplicate, rejections: [...first.rejections, ...later] };
  }

  async function post(lines: string[]): Promise<Outcome> {
    let outageMs = 0;
    for (let backoff = 100; ; backoff = Math.min(2 * backoff, 5000)) {
      try {
        const outcome = await callServer<Partial<Outcome>>(config, base, '/v1/records', lines.join('\n'));
        hasAnswered = true;
        return { duplicate: 0, rejections: [], ...outcome };
      } catch (error) {
        const response = error instanceof ServerError ? error : null;
        hasAnswered ||= response !== null;
        if (response?.status === 413) return postInHalves(lines);
        const isGone = hasAnswered && hasErrorCode(error) && error.code === 'no-server';
        const isOutage = response ? OUTAGE_STATUSES.includes(response.status) : isGone;
        const pause = Math.min(response?.retryAfter ?? backoff, 60_000);
        outageMs = isOutage ? outageMs + pause : 0;
        if (response?.status !== 429 && !(isOutage && outageMs <= OUTAGE_TIMEOUT_MS)) throw error;
        await wait(pause);
      }
    }
  }

  return post;
}
