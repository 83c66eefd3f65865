// What an application does under each tracer: a plain call, a streamed one, a round with a tool, and one that fails.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { startServer, until } from '../../../services/server.ts';

const TOKEN = 'secret';
const TICKET = 'Mara Ellis writes that order 4471 was charged twice. Tom confirmed it.';
const TOOL_RESULT = 'A refund of $89 is due by Friday.';
const SUMMARY = 'Mara Ellis was charged twice, and gets a refund of $89 by Friday.';
const messages = [
  { role: 'system', content: 'You summarize support tickets.' },
  { role: 'user', content: `Summarize this ticket:\n\n${TICKET}` },
];

/** OpenAI's chat API. Every response has the same id. */
async function answer(request, response) {
  const { model, tools, stream, messages } = await json(request);
  if (model === 'broken') return response.writeHead(500).end('{}');
  const head = {
    id: 'chatcmpl-7',
    created: 1,
    model,
    usage: { prompt_tokens: 9, completion_tokens: 9, total_tokens: 18 },
  };
  const call = { id: 'call-1', type: 'function', function: { name: 'order', arguments: '{}' } };
  const callsTool = tools && messages.at(-1).role !== 'tool';
  const message = {
    role: 'assistant',
    content: callsTool ? null : SUMMARY,
    tool_calls: callsTool ? [call] : undefined,
  };
  const finish_reason = callsTool ? 'tool_calls' : 'stop';
  response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
  if (!stream)
    return response.end(
      JSON.stringify({ ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }] }),
    );
  const deltas = SUMMARY.split(/(?= )/).map((content, i) => ({
    delta: { role: i ? undefined : 'assistant', content },
  }));
  for (const choice of [...deltas, { delta: {}, finish_reason }]) {
    const chunk = { ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  }
  response.end('data: [DONE]\n\n');
}

/** A mock model and `plumbline serve` on loopback. `expected` is what the three summaries give as plain records. */
export async function startScenario(folder) {
  const model = createServer(answer);
  await once(model.listen(0, '127.0.0.1'), 'listening');
  const server = await startServer({
    'serve.data': folder,
    'serve.token': TOKEN,
    'traces.instruction': '^Summarize this ticket:',
    'traces.wait': '5s',
    workers: 1,
  });
  /** No text is kept, but the mean of every metric shows whether texts and sources were read right. */
  const trafficOf = (system) =>
    until(async () => {
      const { traffic } = await server.summary();
      if (!(traffic[system]?.texts >= 3))
        throw new Error(`${system} has ${traffic[system]?.texts ?? 0} of 3 summaries.`);
      const { quality: _, ...means } = traffic[system].means;
      const round = (_key, value) => (typeof value === 'number' ? value.toFixed(4) : value);
      return JSON.parse(JSON.stringify({ texts: traffic[system].texts, means }, round));
    }, 30_000);
  const sources = [TICKET, TICKET, `${TICKET}\n\n${TOOL_RESULT}`];
  await server.post(
    sources.map((source) => ({ source, text: SUMMARY, system: 'expected', finish_reason: 'stop' })),
  );

  return {
    server,
    trafficOf,
    expected: await trafficOf('expected'),
    /** The environment is only this, so that no tool finds a key or an address of its own. */
    run(program, script, scenario, env = {}) {
      const baseURL = `http://127.0.0.1:${model.address().port}/v1`;
      return promisify(execFile)(program, [script], {
        env: {
          PATH: process.env.PATH,
          SCENARIO: JSON.stringify({ ...scenario, baseURL, messages }),
          TOOL_RESULT,
          OTEL_EXPORTER_OTLP_ENDPOINT: server.url,
          OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${TOKEN}`,
          LANGFUSE_BASE_URL: server.url,
          LANGFUSE_PUBLIC_KEY: 'plumbline',
          LANGFUSE_SECRET_KEY: TOKEN,
          TRACELOOP_TELEMETRY: 'false',
          ...env,
        },
      });
    },
    async notices(cause) {
      const line = new RegExp(`^plumbline_trace_notices_total{cause="${cause}"} (\\d+)`, 'm');
      return Number(line.exec(await server.metrics())?.[1] ?? 0);
    },
    async close() {
      model.close().closeAllConnections();
      await server.stop();
    },
  };
}
