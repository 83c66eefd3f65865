// Reads the model calls in what has been reported of one span: the span itself, and its events.
import { type Fields, isFields } from '../../../operators/clean/json.ts';
import { Refusal } from '../../../operators/clean/refusal.ts';
import type { Config } from '../../../schemas/config/index.ts';
import { type Call, callIn, hasFailed, overridesIn } from './conventions.ts';
import { parsed, turnOf } from './messages.ts';
import { flawOf, isEvaluation, outputsOf, type Result, scoreOf } from './records.ts';
import { answersHash, isChosen, type SpanTree } from './span-tree.ts';
import type { Observation } from './wire.ts';

export interface ReportedCall extends Call {
  attributes: Fields;
  /** The span or event that it takes its time from. */
  from: Observation;
}

const OUTPUT = 'gen_ai.output.messages';
const MESSAGE_EVENT = /^gen_ai\.(?:(system|user|assistant|tool)\.message|choice)$/;
const CONTENT_KEYS = ['gen_ai.input.messages', OUTPUT, 'gen_ai.prompt', 'gen_ai.completion'];

export function holdsMessages({ name, attributes }: Observation): boolean {
  return MESSAGE_EVENT.test(name) || CONTENT_KEYS.some((key) => key in attributes);
}

/** The messages that came as one event each, as the attributes that would hold them all. */
function messagesOf(observations: readonly Observation[]): Fields {
  const [prompt, choices]: Fields[][] = [[], []];
  for (const { name, body, attributes } of observations.toSorted((x, y) => (x.time ?? 0) - (y.time ?? 0))) {
    const match = MESSAGE_EVENT.exec(name);
    if (!match) continue;
    // A span's event has no body.
    const given = parsed(body ?? attributes['gen_ai.event.content'] ?? attributes);
    (match[1] ? prompt : choices).push({ role: match[1], ...(isFields(given) ? given : { content: given }) });
  }
  choices.sort((x, y) => Number(x.index ?? 0) - Number(y.index ?? 0));
  return {
    ...(prompt.length > 0 && { 'gen_ai.prompt': prompt, 'gen_ai.operation.name': 'chat' }),
    ...(choices.length > 0 && { 'gen_ai.completion': choices }),
  };
}

/** Usually one. Events that each hold a whole response may tell of several, or repeat the span. */
export function callsIn(observations: readonly Observation[]): ReportedCall[] {
  const parts = observations.filter((one) => one.kind === 'span' || holdsMessages(one));
  if (parts.length === 0) return [];
  const span = parts.find(({ kind }) => kind === 'span');
  const responses = parts.filter(({ attributes }) => OUTPUT in attributes);
  const shared = messagesOf(parts);
  for (const { attributes } of parts) if (!(OUTPUT in attributes)) Object.assign(shared, attributes);
  const calls = new Map<string, ReportedCall>();
  for (const from of responses.length > 0 ? responses : [span ?? parts[0]]) {
    const attributes = { ...from.resource, ...shared, ...span?.attributes, ...from.attributes };
    const call = callIn(attributes);
    if (!call) continue;
    const key = `${call.responseId} ${answersHash(call)}`;
    if (!calls.has(key)) calls.set(key, { ...call, attributes, from });
  }
  return [...calls.values()];
}

export function hasSummary({ answers, finishReasons, isWrapper }: Call): boolean {
  return !isWrapper && (answers ?? []).some((answer, i) => !flawOf(answer, finishReasons[i]));
}

/** Whether log events with its messages may still be on their way. */
export function lacksEvents({ usesEvents, inputs, answers, finishReasons }: Call): boolean {
  if (!usesEvents || !answers) return false;
  const lacksPrompt = inputs.length === 0 && answers.some(({ text }) => text !== null);
  return lacksPrompt || answers.length < Math.max(1, finishReasons.length);
}

function* resultsOfCall(call: ReportedCall, tree: SpanTree, config: Config): Generator<Result> {
  const { spanId, time, resource } = call.from;
  const { spans, missing } = tree.lineage(spanId);
  const [span, ...above] = spans;
  const ids = [...spans.map(({ id }) => id), ...(missing ? [missing] : [])];
  const { summaries } = config.traces;
  const answers = answersHash(call);
  const twins = above.filter((one) => one.answers === answers);
  if (call.isWrapper || tree.isRepeat(ids, call)) return yield 'same-call';
  // A log event may also be emitted in the application's span, whose failure is not the call's.
  const failed = (span?.failed && span.answers !== undefined) || hasFailed(call.attributes);
  if (!call.answers && !failed) {
    const reason = `${OUTPUT} is not a list of messages. An attribute length limit may have cut it.`;
    return yield new Refusal('bad-otlp', reason);
  }
  if (failed || !hasSummary(call)) {
    if (spanId && tree.wasRead(spanId)) return yield 'same-call';
    tree.markRead(ids.slice(0, 1), call);
    const [answer = turnOf(null)] = call.answers ?? [];
    return yield failed ? 'failed' : (flawOf(answer, call.finishReasons[0]) ?? 'no-content');
  }
  tree.markRead(ids, call);
  if (summaries.length > 0 && !isChosen(call.from, summaries) && !spans.some(({ chosen }) => chosen))
    return yield 'not-chosen';

  const placed = {
    ...call,
    time,
    spanId,
    twins: twins.flatMap(({ id, responseId }) => [id, responseId]),
    model: call.model ?? span?.model,
    responseId: call.responseId ?? span?.responseId,
    inherited: Object.assign(overridesIn(resource), ...above.map(({ overrides }) => overrides).reverse()),
    own: { ...span?.overrides, ...overridesIn(call.from.attributes) },
    documents: tree.documents(ids, time),
  };
  if (span) span.hasOutput = true;
  yield* outputsOf(placed, config);
}

/** The span's outputs and scores, and the reason for each that it does not give. */
export function* resultsOf(
  observations: readonly Observation[],
  tree: SpanTree,
  config: Config,
): Generator<Result> {
  for (const call of callsIn(observations)) yield* resultsOfCall(call, tree, config);
  for (const one of observations.filter(isEvaluation)) yield scoreOf(one, tree.get(one.spanId), config);
}
