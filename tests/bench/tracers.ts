// Runs an application under each real Python tracer, and exits 1 if one gives other records than it should.
//   pip install -r tests/bench/tracers/requirements.txt && npm run bench:tracers
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { startScenario } from '../app/read/otlp/scenario.ts';

const APPLICATION = join(import.meta.dirname, 'tracers/application.py');
const capture = (mode) => ({ OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: mode });
const latest = (mode) => ({ ...capture(mode), OTEL_SEMCONV_STABILITY_OPT_IN: 'gen_ai_latest_experimental' });
const SET_UPS = [
  ['opentelemetry', 'true', capture('true')],
  ...['span_only', 'event_only', 'span_and_event'].map((mode) => ['opentelemetry', mode, latest(mode)]),
  ['openllmetry'],
  ['openinference'],
  ['langfuse'],
  ['openllmetry+openinference'],
  ['langfuse+openllmetry'],
];

const folder = mkdtempSync(join(tmpdir(), 'plumbline-'));
const scenario = await startScenario(folder);
try {
  for (const [tracer, mode = '', env] of SET_UPS) {
    const system = `${tracer} ${mode}`.trim();
    const before = (await scenario.server.summary()).records;
    await scenario.run(process.env.PYTHON ?? 'python3', APPLICATION, { tracer, system }, env);
    const traffic = await scenario.trafficOf(system).catch(() => null);
    const { read } = (await scenario.server.summary()).records;
    const isRight = isDeepStrictEqual(traffic, scenario.expected) && read - before.read === 3;
    console.log(`${system}: ${read - before.read} records for 3 summaries, ${isRight ? 'right' : 'WRONG'}`);
    if (!isRight) process.exitCode = 1;
  }
  console.log((await scenario.server.metrics()).match(/^plumbline_trace_notices_total.*/gm).join('\n'));
} finally {
  await scenario.close();
  rmSync(folder, { recursive: true });
}
