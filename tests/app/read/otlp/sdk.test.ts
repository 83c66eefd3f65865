import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { DiagLogLevel, diag, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { OTLPLogExporter as JsonLogs } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPLogExporter as ProtobufLogs } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPTraceExporter as JsonTraces } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufTraces } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import * as names from '@opentelemetry/semantic-conventions/incubating';
import { describe, expect, it, onTestFinished } from 'vitest';
import { observationsIn, otlpReply } from '../../../../app/read/otlp/wire.ts';
import { killServers, startServer } from '../../../services/server.ts';
import { scratch } from '../../../support/cli.ts';
import { receiving } from './exports.ts';

const say = (role, content) => ({ role, parts: [{ type: 'text', content }] });
const input = [say('system', 'Be brief.'), say('user', 'The ferry is late because of fog.')];
const output = [say('assistant', 'Fog delays the ferry.')];

function response(id, write = JSON.stringify) {
  return {
    [names.ATTR_GEN_AI_INPUT_MESSAGES]: write(input),
    [names.ATTR_GEN_AI_OUTPUT_MESSAGES]: write(output),
    [names.ATTR_GEN_AI_RESPONSE_ID]: id,
    [names.ATTR_GEN_AI_RESPONSE_MODEL]: 'v2',
  };
}

function evaluation(name, value) {
  return { [names.ATTR_GEN_AI_EVALUATION_NAME]: name, [names.ATTR_GEN_AI_EVALUATION_SCORE_VALUE]: value };
}

/** The real SDK, exporting to `url`. */
function sdk(Traces, Logs, url, headers = {}) {
  const traces = new BasicTracerProvider({
    spanProcessors: [new BatchSpanProcessor(new Traces({ url: `${url}/v1/traces`, headers }))],
  });
  const exporter = new Logs({ url: `${url}/v1/logs`, headers, compression: headers.authorization && 'gzip' });
  const logs = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter })] });
  onTestFinished(() => Promise.all([traces.shutdown(), logs.shutdown()]));
  const emit = (eventName, attributes, span) =>
    logs
      .getLogger('test')
      .emit({ eventName, attributes, context: span && trace.setSpan(ROOT_CONTEXT, span) });
  const start = (attributes) => traces.getTracer('test').startSpan('chat', { attributes });
  return { start, emit, traces, logs };
}

/** The SDK, and a loopback server that keeps what a receiver makes of its requests. */
async function instrument(Traces, Logs) {
  // A mapping for other producers must not touch these records.
  const { receiver, cleaned } = await receiving({ input: { fields: { source: 'text' } } });
  const server = createServer(async (request, reply) => {
    const [signal, type] = [request.url.split('/').pop(), request.headers['content-type']];
    const { rejected, message } = await receiver.receive(observationsIn(signal, await buffer(request), type));
    const { contentType, body } = otlpReply(signal, type, rejected, message);
    reply.writeHead(200, { 'content-type': contentType }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { ...sdk(Traces, Logs, `http://127.0.0.1:${server.address().port}`), cleaned };
}

it('reaches the store of `serve` from the SDK, in both encodings, with a token and gzip', async () => {
  onTestFinished(killServers);
  const server = await startServer({ 'serve.data': scratch(), 'serve.token': 's3', workers: 1 });
  for (const [id, Traces, Logs] of [
    ['json', JsonTraces, JsonLogs],
    ['protobuf', ProtobufTraces, ProtobufLogs],
  ]) {
    const { start, emit, traces, logs } = sdk(Traces, Logs, server.url, { authorization: 'Bearer s3' });
    const span = start(response(id));
    span.end();
    await traces.forceFlush();
    emit(names.EVENT_GEN_AI_EVALUATION_RESULT, evaluation('judge', 0.5), span);
    await logs.forceFlush();
  }
  expect((await server.read(4)).records).toMatchObject({ accepted: 4, rejected: 0 });
  expect(await server.metrics()).toMatch(/system="v2"/);
});

describe.each([
  ['JSON', JsonTraces, JsonLogs],
  ['protobuf', ProtobufTraces, ProtobufLogs],
])('OTLP in %s', (_, Traces, Logs) => {
  it('turns spans and events into outputs and scores, and passes over the rest', async () => {
    const { start, emit, traces, logs, cleaned } = await instrument(Traces, Logs);
    const span = start({ ...response('r1'), 'plumbline.request': 'ticket-7' });
    span.addEvent(names.EVENT_GEN_AI_EVALUATION_RESULT, evaluation('judge', 0)).end();
    start({ 'http.request.method': 'GET' }).end();
    const toolCall = [{ role: 'assistant', parts: [{ type: 'tool_call', name: 'search' }] }];
    start({ [names.ATTR_GEN_AI_OUTPUT_MESSAGES]: JSON.stringify(toolCall) }).end();
    await traces.forceFlush();
    emit(
      names.EVENT_GEN_AI_CLIENT_INFERENCE_OPERATION_DETAILS,
      response('r2', (messages) => messages),
    );
    emit(names.EVENT_GEN_AI_EVALUATION_RESULT, {
      ...evaluation('judge', 0.75),
      [names.ATTR_GEN_AI_RESPONSE_ID]: 'r2',
    });
    await logs.forceFlush();
    const prompt = { source: ['The ferry is late because of fog.'] };
    const a = { text: 'Fog delays the ferry.', system: 'v2' };
    expect(await cleaned()).toMatchObject({
      cleaned: [
        { id: `r1@${span.spanContext().spanId}`, request: 'ticket-7', stamped: false, prompt, a },
        { traced: { aliases: ['r2'] }, prompt, a },
      ],
      feedback: [
        { about: [span.spanContext().spanId], a: { scores: new Map([['judge', 0]]) } },
        { about: ['r2'], a: { scores: new Map([['judge', 0.75]]) } },
      ],
      rejected: [],
      warnings: [],
    });
  });

  it('tells the SDK of messages that were cut short', async () => {
    const { start, traces } = await instrument(Traces, Logs);
    const warnings = [];
    diag.setLogger({ warn: (...words) => warnings.push(words.join(' ')), error() {} }, DiagLogLevel.WARN);
    onTestFinished(() => diag.disable());
    start({ [names.ATTR_GEN_AI_OUTPUT_MESSAGES]: JSON.stringify(output).slice(0, 30) }).end();
    await traces.forceFlush();
    expect(warnings).toEqual([expect.stringMatching(/rejectedSpans\W+1.*length limit/)]);
  });
});

it.each([
  ['application/json', 'SECRET'],
  ['application/json', '{"resourceSpans":[{"scopeSpans":7}]}'],
  ['application/x-protobuf', '\n\x7fSECRET'],
])('refuses a malformed %s body without quoting it', (type, body) => {
  const error = { code: 'bad-otlp', message: expect.not.stringContaining('SECRET') };
  expect(() => observationsIn('traces', Buffer.from(body), type)).toThrow(expect.objectContaining(error));
});
