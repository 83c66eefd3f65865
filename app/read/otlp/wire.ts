// OTLP/HTTP's two encodings, read into the one shape that both share.
import protobuf from 'protobufjs';
import type { Fields } from '../../../operators/clean/json.ts';
import { PlumblineError } from '../../../schemas/errors/index.ts';

export type Signal = 'traces' | 'logs';

/** The few fields of opentelemetry-proto that we read, by their published numbers. The rest are skipped. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message traces { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5;
    fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9; repeated Event events = 11;
    SpanStatus status = 15;
  }
  message SpanStatus { int32 code = 3; }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message logs { repeated ResourceLogs resource_logs = 1; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; }
  message ScopeLogs { repeated LogRecord log_records = 2; }
  message LogRecord {
    fixed64 time_unix_nano = 1; AnyValue body = 5; repeated KeyValue attributes = 6; bytes trace_id = 9;
    bytes span_id = 10; fixed64 observed_time_unix_nano = 11; string event_name = 12;
  }
  message Resource { repeated KeyValue attributes = 1; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected = 1; string error_message = 2; }
  message Status { string message = 2; }
`);

interface AnyValue {
  stringValue?: string;
  boolValue?: boolean;
  intValue?: string | number;
  doubleValue?: number;
  arrayValue?: { values?: AnyValue[] };
  kvlistValue?: { values?: KeyValue[] };
}

interface KeyValue {
  key: string;
  value?: AnyValue;
}

/** A span, a span's event or a log record. */
interface Item {
  traceId?: string | Buffer;
  spanId?: string | Buffer;
  parentSpanId?: string | Buffer;
  name?: string;
  eventName?: string;
  status?: { code?: number | string };
  body?: AnyValue;
  timeUnixNano?: string | number;
  endTimeUnixNano?: string | number;
  observedTimeUnixNano?: string | number;
  attributes?: KeyValue[];
  events?: Item[];
}

interface ResourceItems {
  resource?: { attributes?: KeyValue[] };
  scopeSpans?: { spans?: Item[] }[];
  scopeLogs?: { logRecords?: Item[] }[];
}

/** The same, as plain data. */
export interface Observation {
  kind: 'span' | 'event';
  name: string;
  attributes: Fields;
  resource: Fields;
  /** Of a log record. */
  body?: unknown;
  traceId?: string;
  /** An event has its span's. */
  spanId?: string;
  parentId?: string;
  failed?: boolean;
  /** Epoch milliseconds. */
  time?: number;
}

function plain(value: AnyValue = {}): unknown {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(plain);
  if (value.kvlistValue) return attributesOf(value.kvlistValue.values);
  if (value.intValue !== undefined) return Number(value.intValue);
  return value.stringValue ?? value.boolValue ?? value.doubleValue;
}

function attributesOf(pairs: KeyValue[] = []): Fields {
  return Object.fromEntries(pairs.map(({ key, value }) => [key, plain(value)]));
}

function idOf(id: string | Buffer | undefined): string | undefined {
  const hex = typeof id === 'string' ? id.toLowerCase() : id?.toString('hex');
  return hex && /^(?!0+$)([0-9a-f]{16}){1,2}$/.test(hex) ? hex : undefined;
}

function observe(item: Item, kind: Observation['kind'], resource: Fields): Observation[] {
  const { traceId, spanId, status, events = [] } = item;
  const nanoseconds = [item.timeUnixNano, item.endTimeUnixNano, item.observedTimeUnixNano]
    .map(Number)
    .find(Boolean);
  const attributes = attributesOf(item.attributes);
  const own: Observation = {
    kind,
    name: String(item.name || item.eventName || (attributes['event.name'] ?? '')),
    attributes,
    resource,
    body: plain(item.body ?? {}),
    traceId: idOf(traceId),
    spanId: idOf(spanId),
    parentId: idOf(item.parentSpanId),
    failed: status?.code === 2 || status?.code === 'STATUS_CODE_ERROR',
    time: nanoseconds && Math.round(nanoseconds / 1e6),
  };
  return [own, ...events.flatMap((event) => observe({ ...event, traceId, spanId }, 'event', resource))];
}

export function isProtobuf(contentType: string): boolean {
  return /protobuf/i.test(contentType);
}

function decode(signal: Signal, bytes: Buffer, contentType: string): Observation[] {
  const type = root.lookupType(signal);
  const request: { resourceSpans?: ResourceItems[]; resourceLogs?: ResourceItems[] } = isProtobuf(contentType)
    ? type.toObject(type.decode(bytes), { longs: String })
    : JSON.parse(bytes.toString());
  const groups = signal === 'traces' ? request.resourceSpans : request.resourceLogs;
  const kind = signal === 'traces' ? 'span' : 'event';
  return (groups ?? []).flatMap(({ resource, scopeSpans = [], scopeLogs = [] }) => {
    const shared = attributesOf(resource?.attributes);
    const items = [...scopeSpans.map(({ spans }) => spans), ...scopeLogs.map(({ logRecords }) => logRecords)];
    return items.flatMap((list = []) => list.flatMap((item) => observe(item, kind, shared)));
  });
}

/** Every span, span event and log record of an export request. */
export function observationsIn(signal: Signal, bytes: Buffer, contentType: string): Observation[] {
  try {
    return decode(signal, bytes, contentType);
  } catch {
    // The decoder's own message may quote the body.
    const encoding = isProtobuf(contentType) ? 'protobuf' : 'JSON';
    throw new PlumblineError('bad-otlp', `The body is not an OTLP ${signal} export request in ${encoding}.`);
  }
}

/** The body of a 200 reply, in the request's encoding. A message with no rejections is a warning. */
export function otlpReply(
  signal: Signal,
  contentType: string,
  rejected: number,
  errorMessage: string,
): { contentType: string; body: Buffer } {
  if (isProtobuf(contentType)) {
    const reply = errorMessage ? { partialSuccess: { rejected, errorMessage } } : {};
    const body = Buffer.from(root.lookupType('Response').encode(reply).finish());
    return { contentType: 'application/x-protobuf', body };
  }
  const count = signal === 'traces' ? 'rejectedSpans' : 'rejectedLogRecords';
  const reply = errorMessage ? { partialSuccess: { [count]: String(rejected), errorMessage } } : {};
  return { contentType: 'application/json', body: Buffer.from(JSON.stringify(reply)) };
}

/** The body of a failure: a `google.rpc.Status` in the request's encoding. OTLP does not use its code. */
export function otlpStatus(contentType: string, message: string): { contentType: string; body: Buffer } {
  if (!isProtobuf(contentType))
    return { contentType: 'application/json', body: Buffer.from(JSON.stringify({ message })) };
  const body = Buffer.from(root.lookupType('Status').encode({ message }).finish());
  return { contentType: 'application/x-protobuf', body };
}
