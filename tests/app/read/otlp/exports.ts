// Spans and log records written by hand, and a receiver whose records are kept.
import { Receiver } from '../../../../app/read/otlp/receiver.ts';
import { observationsIn } from '../../../../app/read/otlp/wire.ts';
import { cleanRows } from '../../../operators/clean/cleaning.ts';
import { scratch } from '../../../support/cli.ts';
import { testContext } from '../../../support/context.ts';

export const SOURCE = 'The ferry is late because of fog.';
export const TEXT = 'Fog delays the ferry.';
export const TIME = Date.UTC(2026, 11, 1);

export const spanId = (n) => n.toString(16).padStart(16, '0');
export const say = (role, content) => ({ role, parts: [{ type: 'text', content }] });

function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === 'object') return { kvlistValue: { values: keyValues(value) } };
  return typeof value === 'number' ? { doubleValue: value } : { stringValue: value };
}

function keyValues(fields) {
  return Object.entries(fields).map(([key, value]) => ({ key, value: anyValue(value) }));
}

const place = (n, attributes) => ({
  traceId: 'a'.repeat(32),
  spanId: spanId(n),
  attributes: keyValues(attributes),
});

/** Span `n` ends `n` seconds after TIME. Parent 0 is none. */
export function span(n, parent, attributes = {}, more = {}) {
  return {
    ...place(n, attributes),
    parentSpanId: spanId(parent),
    endTimeUnixNano: `${TIME + 1000 * n}000000`,
    ...more,
  };
}

export function event(n, eventName, attributes = {}, body = undefined) {
  return { ...place(n, attributes), eventName, timeUnixNano: `${TIME}000000`, body: body && anyValue(body) };
}

export function chat({ id = 'r', inputs = [say('user', SOURCE)], outputs = [say('assistant', TEXT)] } = {}) {
  return {
    'gen_ai.input.messages': JSON.stringify(inputs),
    'gen_ai.output.messages': JSON.stringify(outputs),
    'gen_ai.response.id': id,
    'gen_ai.response.model': 'v2',
  };
}

/** The signal and the JSON body of an export of spans, or of log records. */
export function exportOf(items, attributes = {}) {
  const resource = { attributes: keyValues(attributes) };
  return 'eventName' in items[0]
    ? ['logs', JSON.stringify({ resourceLogs: [{ resource, scopeLogs: [{ logRecords: items }] }] })]
    : ['traces', JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ spans: items }] }] })];
}

export async function receiving(settings = {}, folder = scratch()) {
  const context = await testContext({ serve: { data: folder }, ...settings });
  const sink = { records: [], isDown: false };
  const receiver = new Receiver(context, async (records) => {
    if (sink.isDown) throw new Error('down');
    sink.records.push(...records);
    return { rejections: records.flatMap(({ fault }) => fault ?? []) };
  });
  await receiver.start();
  const cleaned = () => cleanRows(sink.records, settings);
  return {
    receiver,
    sink,
    cleaned,
    logged: context.logged,
    outputs: async () => (await cleaned()).cleaned,
    waitOut: () => receiver.tick(context.now() + context.config.traces.wait),
    send(items, resource = {}) {
      const [signal, body] = exportOf(items, resource);
      return receiver.receive(observationsIn(signal, Buffer.from(body), 'application/json'));
    },
  };
}
