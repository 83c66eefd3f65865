// OTLP/HTTP's two encodings, read into the one shape that both share.
import protobuf from 'protobufjs';
import type { Fields } from '../../operators/clean/json.ts';

export type Signal = 'traces' | 'logs';

/** The few fields of opentelemetry-proto that we read, by their published numbers. The rest are skipped. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message traces { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes span_id = 2; fixed64 end_time_unix_nano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11;
  }
  message Event { fixed64 time_unix_nano = 1; repeated KeyValue attributes = 3; }
  message logs { repeated ResourceLogs resource_logs = 1; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; }
  message ScopeLogs { repeated LogRecord log_records = 2; }
  message LogRecord {
    fixed64 time_unix_nano = 1; repeated KeyValue attributes = 6; bytes span_id = 10;
    fixed64 observed_time_unix_nano = 11;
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
  spanId?: string | Buffer;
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

export interface Observation {
  attributes: Fields;
  /** Of its resource, and for a span's event, of its span too. */
  inherited: Fields;
  spanId: string | undefined;
  /** Epoch milliseconds. */
  time: number | undefined;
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

function* observe(item: Item, inherited: Fields, parent?: string): Generator<Observation> {
  const hex = typeof item.spanId === 'string' ? item.spanId.toLowerCase() : item.spanId?.toString('hex');
  const spanId = hex && /^(?!0+$)[0-9a-f]{16}$/.test(hex) ? hex : parent;
  const nanoseconds = [item.timeUnixNano, item.endTimeUnixNano, item.observedTimeUnixNano]
    .map(Number)
    .find(Boolean);
  const attributes = attributesOf(item.attributes);
  yield { attributes, inherited, spanId, time: nanoseconds && Math.round(nanoseconds / 1e6) };
  const outer = item.events?.length ? { ...inherited, ...attributes } : inherited;
  for (const event of item.events ?? []) yield* observe(event, outer, spanId);
}

export function isProtobuf(contentType: string): boolean {
  return /protobuf/i.test(contentType);
}

/** Every span, span event and log record of an export request. Throws if the bytes are not one. */
export function observationsIn(signal: Signal, bytes: Buffer, contentType: string): Observation[] {
  const type = root.lookupType(signal);
  const request: { resourceSpans?: ResourceItems[]; resourceLogs?: ResourceItems[] } = isProtobuf(contentType)
    ? type.toObject(type.decode(bytes), { longs: String })
    : JSON.parse(bytes.toString());
  const groups = signal === 'traces' ? request.resourceSpans : request.resourceLogs;
  return (groups ?? []).flatMap(({ resource, scopeSpans = [], scopeLogs = [] }) => {
    const inherited = attributesOf(resource?.attributes);
    const items = [...scopeSpans.map(({ spans }) => spans), ...scopeLogs.map(({ logRecords }) => logRecords)];
    return items.flatMap((list = []) => list.flatMap((item) => [...observe(item, inherited)]));
  });
}

/** The body of a 200 reply, in the request's encoding. Rejections make it a partial success. */
export function otlpReply(
  signal: Signal,
  contentType: string,
  rejected: number,
  errorMessage: string,
): { contentType: string; body: Buffer } {
  if (isProtobuf(contentType)) {
    const reply = rejected > 0 ? { partialSuccess: { rejected, errorMessage } } : {};
    const body = Buffer.from(root.lookupType('Response').encode(reply).finish());
    return { contentType: 'application/x-protobuf', body };
  }
  const count = signal === 'traces' ? 'rejectedSpans' : 'rejectedLogRecords';
  const reply = rejected > 0 ? { partialSuccess: { [count]: String(rejected), errorMessage } } : {};
  return { contentType: 'application/json', body: Buffer.from(JSON.stringify(reply)) };
}

/** The body of a failure: a `google.rpc.Status` in the request's encoding. OTLP does not use its code. */
export function otlpStatus(contentType: string, message: string): { contentType: string; body: Buffer } {
  if (!isProtobuf(contentType))
    return { contentType: 'application/json', body: Buffer.from(JSON.stringify({ message })) };
  const body = Buffer.from(root.lookupType('Status').encode({ message }).finish());
  return { contentType: 'application/x-protobuf', body };
}
