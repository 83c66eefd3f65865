import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../schemas/config/index.ts';
import { openPoster } from '../send/post.ts';
import { startServing, untilStopped } from '../serve.ts';
import { SCENARIO, simulateTraffic } from './traffic.ts';

const RECORDS_PER_SECOND = 25;
const HEALTHY_SECONDS = 30;

/** The healthy part of the scenario goes in at once, to give the monitors a baseline. The rest is paced. */
async function feed(url: string, config: Config, signal: AbortSignal): Promise<void> {
  const post = openPoster(url, config, (ms) => sleep(ms, null, { signal }));
  const baseline = SCENARIO.judgeFailsAt - RECORDS_PER_SECOND * HEALTHY_SECONDS;
  let lines: string[] = [];
  let sent = 0;
  for (const record of simulateTraffic({ ...SCENARIO, count: Infinity, start: null })) {
    lines.push(JSON.stringify(record));
    if (++sent % RECORDS_PER_SECOND > 0) continue;
    await post(lines);
    lines = [];
    if (sent === SCENARIO.judgeFailsAt)
      console.log('The judge is going wrong now. Reload the page to follow it.');
    await sleep(sent < baseline ? 0 : 1000, null, { signal });
  }
}

/** Always embedded, on a store of its own: simulated records must never reach a real deployment's state or people. */
export async function serveDemo(given: Config): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), 'plumbline-demo-'));
  const config: Config = {
    ...given,
    serve: { ...given.serve, data, operators: [] },
    kafka: { ...given.kafka, brokers: [] },
    webhook: {},
  };
  const stopping = new AbortController();
  try {
    const serving = await startServing(config, { simulated: true });
    const feedFailure = feed(serving.url, config, stopping.signal).catch((error: unknown) => error);
    console.log(
      `\nLive at ${serving.url}/ with /metrics and /v1/summary. The scenario starts again, and the judge\n` +
        `goes wrong in about ${HEALTHY_SECONDS} seconds. Press Ctrl-C to stop.`,
    );
    await untilStopped({ ...serving, failure: Promise.race([serving.failure, feedFailure]) }, config);
  } finally {
    stopping.abort();
    rmSync(data, { recursive: true, force: true });
  }
}
