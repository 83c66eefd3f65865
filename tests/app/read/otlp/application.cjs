// An application under one real tracer, set up as docs/traces.md says. It makes the calls that scenario.ts expects.
const { context, metrics, trace } = require('@opentelemetry/api');
const { logs } = require('@opentelemetry/api-logs');
const { AsyncLocalStorageContextManager } = require('@opentelemetry/context-async-hooks');
const { OTLPLogExporter } = require('@opentelemetry/exporter-logs-otlp-proto');
const { OTLPTraceExporter } = require('@opentelemetry/exporter-trace-otlp-proto');
const { BatchLogRecordProcessor, LoggerProvider } = require('@opentelemetry/sdk-logs');
const { BasicTracerProvider, BatchSpanProcessor } = require('@opentelemetry/sdk-trace-base');

const { tracer, system, baseURL, messages } = JSON.parse(process.env.SCENARIO);

const processor = tracer.startsWith('langfuse')
  ? new (require('@langfuse/otel').LangfuseSpanProcessor)()
  : new BatchSpanProcessor(new OTLPTraceExporter());
const traces = new BasicTracerProvider({ spanProcessors: [processor] });
const events = new LoggerProvider({
  processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter() })],
});
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
trace.setGlobalTracerProvider(traces);
logs.setGlobalLoggerProvider(events);

const INSTRUMENTATIONS = {
  opentelemetry: '@opentelemetry/instrumentation-openai',
  openllmetry: '@traceloop/instrumentation-openai',
  openinference: '@arizeai/openinference-instrumentation-openai',
};

function openai() {
  for (const name of tracer.split('+')) {
    if (!(name in INSTRUMENTATIONS)) continue;
    // It is enabled from the start.
    new (require(INSTRUMENTATIONS[name]).OpenAIInstrumentation)().setMeterProvider(
      metrics.getMeterProvider(),
    );
  }
  let client = new (require('openai').OpenAI)({ baseURL, apiKey: 'none', maxRetries: 0 });
  if (tracer.startsWith('langfuse')) client = require('@langfuse/openai').observeOpenAI(client);
  const create = (more) => client.chat.completions.create({ model: 'mock', messages, ...more });
  return [
    () => create(),
    async () => {
      for await (const _ of await create({ stream: true }));
    },
    async () => {
      const tools = [{ type: 'function', function: { name: 'order', parameters: { type: 'object' } } }];
      const { message } = (await create({ tools })).choices[0];
      const result = {
        role: 'tool',
        tool_call_id: message.tool_calls[0].id,
        content: process.env.TOOL_RESULT,
      };
      await create({ tools, messages: [...messages, message, result] });
    },
    () => create({ model: 'broken' }).catch(() => {}),
  ];
}

function vercel() {
  const { generateText, jsonSchema, stepCountIs, streamText } = require('ai');
  const provider = require('@ai-sdk/openai-compatible').createOpenAICompatible({ name: 'mock', baseURL });
  const call = {
    model: provider('mock'),
    system: messages[0].content,
    prompt: messages[1].content,
    maxRetries: 0,
    experimental_telemetry: { isEnabled: true },
  };
  const order = { inputSchema: jsonSchema({ type: 'object' }), execute: () => process.env.TOOL_RESULT };
  return [
    () => generateText(call),
    () => streamText(call).consumeStream(),
    () => generateText({ ...call, tools: { order }, stopWhen: stepCountIs(2) }),
    () => generateText({ ...call, model: provider('broken') }).catch(() => {}),
  ];
}

async function summarize() {
  for (const call of tracer === 'vercel' ? vercel() : openai()) await call();
  // The calls leave in an earlier export than their parent.
  await Promise.all([traces.forceFlush(), events.forceFlush()]);
}

async function main() {
  if (tracer.startsWith('langfuse')) {
    await require('@langfuse/tracing').startActiveObservation('summarize', (span) => {
      span.update({ metadata: { 'plumbline.system': system } });
      return summarize();
    });
  } else {
    const attributes = { 'plumbline.system': system };
    await trace
      .getTracer('app')
      .startActiveSpan('summarize', { attributes }, (span) => summarize().finally(() => span.end()));
  }
  await Promise.all([traces.shutdown(), events.shutdown()]);
}

main();
