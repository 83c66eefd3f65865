// OpenTelemetry's GenAI conventions as records: responses become outputs, and evaluations become scores.
import { LRUCache } from 'lru-cache';
import { type Message, messagesIn, promptOf, textOf } from '../../operators/clean/chat.ts';
import { MAPPED } from '../../operators/clean/conform.ts';
import { type Fields, structureIn } from '../../operators/clean/json.ts';
import { Refusal } from '../../operators/clean/refusal.ts';
import { digest } from '../../operators/clean/rows.ts';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Found } from './frame.ts';
import { isProtobuf, type Observation, observationsIn, type Signal } from './otlp-wire.ts';
import { tableRow } from './table-row.ts';

export { otlpReply } from './otlp-wire.ts';

/** Each choice of a response repeats its source, so the records can be larger than their body. */
const MOST_EXPANSION = 4;
const ATTRIBUTE_PREFIX = 'plumbline.';
const LABEL_SCORES = new Map([
  ['pass', 1],
  ['fail', 0],
]);

interface SpanState {
  /** A span and its event may both carry one response. The first one's time makes the second a duplicate. */
  response?: { id: unknown; time: number | undefined };
  /** Evaluations that named only the span, and came before it. */
  early?: Fields[];
}

/** An evaluation may name only its span, while the output is identified by its response id. */
const spans = new LRUCache<string, SpanState>({
  maxSize: 8_000_000,
  maxEntrySize: 20_000,
  sizeCalculation: (state) => JSON.stringify(state).length,
});

/** Spans hold the messages as a JSON string, and log events as a structure. */
function messagesOf(attribute: unknown): Message[] | null {
  return messagesIn(typeof attribute === 'string' ? structureIn(attribute) : attribute);
}

function feedbackAbout(about: unknown, fields: Fields): Fields {
  return { id: `otlp-${digest(JSON.stringify([about, fields]))}`, about, ...fields };
}

function* outputsOf({ attributes, inherited, spanId, time }: Observation): Generator<Fields | Refusal> {
  const given = attributes['gen_ai.output.messages'];
  if (given === undefined || /^\[\s*\]$|^$/.test(typeof given === 'string' ? given : JSON.stringify(given)))
    return;
  const all = { ...inherited, ...attributes };
  const answers = messagesOf(given);
  const inputs = messagesOf(all['gen_ai.input.messages']);
  if (!answers) {
    const reason =
      'gen_ai.output.messages is not a list of messages. An attribute length limit may have cut it.';
    yield new Refusal('bad-otlp', reason);
    return;
  }
  const id = all['gen_ai.response.id'] ?? spanId;
  const state = spanId === undefined ? undefined : spans.get(spanId);
  const response = state?.response?.id === id && state?.response ? state.response : { id, time };
  if (spanId !== undefined) spans.set(spanId, { ...state, response });
  const overrides = Object.entries(all).flatMap(([key, value]) =>
    key.startsWith(ATTRIBUTE_PREFIX) ? [[key.slice(ATTRIBUTE_PREFIX.length), value]] : [],
  );
  for (const [index, answer] of answers.entries()) {
    const text = textOf(answer);
    if (text === null) continue;
    yield {
      id: index === 0 || id === undefined ? id : `${id}:${index}`,
      time: response.time,
      source: inputs && promptOf(inputs),
      text,
      system: all['gen_ai.response.model'] ?? all['gen_ai.request.model'],
      tags: { service: all['service.name'] },
      ...Object.fromEntries(overrides),
    };
  }
  if (id !== spanId) for (const fields of state?.early ?? []) yield feedbackAbout(id, fields);
}

function* evaluationOf({ attributes, inherited, spanId, time }: Observation): Generator<Fields | Refusal> {
  const name = attributes['gen_ai.evaluation.name'];
  if (name === undefined || attributes['error.type'] !== undefined) return;
  const label = String(attributes['gen_ai.evaluation.score.label']).toLowerCase();
  const score = attributes['gen_ai.evaluation.score.value'] ?? LABEL_SCORES.get(label);
  const state = spanId === undefined ? undefined : spans.get(spanId);
  const response = attributes['gen_ai.response.id'] ?? inherited['gen_ai.response.id'] ?? state?.response?.id;
  if (score === undefined || (response ?? spanId) === undefined) {
    const lacks = score === undefined ? 'gen_ai.evaluation.score.value' : 'gen_ai.response.id and a span';
    yield new Refusal('bad-otlp', `The evaluation lacks ${lacks}.`);
    return;
  }
  const fields = { time, scores: { [String(name)]: score } };
  if (response === undefined && spanId !== undefined)
    spans.set(spanId, { early: [...(state?.early ?? []), fields] });
  yield feedbackAbout(response ?? spanId, fields);
}

function* recordsIn(signal: Signal, bytes: Buffer, contentType: string): Generator<Fields | Refusal> {
  try {
    for (const observation of observationsIn(signal, bytes, contentType)) {
      yield* outputsOf(observation);
      yield* evaluationOf(observation);
    }
  } catch {
    // The decoder's own message may quote the body.
    const encoding = isProtobuf(contentType) ? 'protobuf' : 'JSON';
    throw new PlumblineError('bad-otlp', `The body is not an OTLP ${signal} export request in ${encoding}.`);
  }
}

/** The records in an OTLP/HTTP export request. Telemetry that is not about a GenAI response is ignored. */
export async function readOtlp(
  signal: Signal,
  bytes: Buffer,
  contentType: string,
  config: Config,
): Promise<Found[]> {
  const found: Found[] = [];
  let size = 0;
  for (const record of recordsIn(signal, bytes, contentType)) {
    const payload = tableRow(record instanceof Refusal ? record : { ...record, [MAPPED]: true }, config);
    found.push({ ...payload, line: found.length + 1 });
    size += payload.fault?.code === 'record-too-large' ? config.limits.recordBytes : payload.json.length;
    if (size > MOST_EXPANSION * config.limits.bodyBytes) {
      const message = `The records in this body are ${MOST_EXPANSION} times limits.bodyBytes.`;
      throw new PlumblineError('body-too-large', message);
    }
  }
  return found;
}
