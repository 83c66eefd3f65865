import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { TIMEOUTS, until } from '../../../services/server.ts';
import { startScenario } from './scenario.ts';

vi.setConfig(TIMEOUTS);

const APPLICATION = join(import.meta.dirname, 'application.cjs');
const CAPTURE = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
const folder = mkdtempSync(join(tmpdir(), 'plumbline-'));
let scenario: Awaited<ReturnType<typeof startScenario>>;

beforeAll(async () => {
  scenario = await startScenario(folder);
});
afterAll(async () => {
  await scenario.close();
  rmSync(folder, { recursive: true });
});

it.each(['opentelemetry', 'openllmetry', 'openinference', 'langfuse', 'vercel', 'langfuse+openllmetry'])(
  'gives one right record for each summary traced by %s',
  async (tracer) => {
    await scenario.run(process.execPath, APPLICATION, { tracer, system: tracer }, CAPTURE);
    expect(await scenario.trafficOf(tracer)).toEqual(scenario.expected);
    expect((await scenario.server.summary()).records).toMatchObject({ duplicate: 0, rejected: 0 });
    expect(await scenario.notices('no-content')).toBe(0);
  },
);

it('counts the calls whose content was not captured, and logs the remedy once', async () => {
  await scenario.run(process.execPath, APPLICATION, { tracer: 'opentelemetry', system: 'silent' });
  await until(async () => (await scenario.notices('no-content')) >= 3);
  expect(await scenario.notices('no-content')).toBe(3);
  expect(scenario.server.lines.filter((line) => line.includes('content capture is off'))).toHaveLength(1);
});
