// Model calls as outputs, and evaluations as scores, with the ids that they go by.
import { messagesIn, promptOf, textOf } from '../../../operators/clean/chat.ts';
import { conform, MAPPED } from '../../../operators/clean/conform.ts';
import { digest } from '../../../operators/clean/hash.ts';
import { type Fields, structureIn } from '../../../operators/clean/json.ts';
import { Refusal } from '../../../operators/clean/refusal.ts';
import type { Config } from '../../../schemas/config/index.ts';
import type { Notice } from '../../../schemas/prometheus/traces.ts';
import { identifier } from '../../../schemas/records.ts';
import type { Traced } from '../../../schemas/rows.ts';
import { type Call, overridesIn } from './conventions.ts';
import type { Turn } from './messages.ts';
import type { Span } from './span-tree.ts';
import type { Observation } from './wire.ts';

export type Result = { record: Fields; traced: Traced } | Refusal | Notice;

/** A call, with what its trace says about it. */
export interface PlacedCall extends Call {
  /** Of its resource, its span and its events. */
  attributes: Fields;
  time: number | undefined;
  spanId: string | undefined;
  /** The span ids and response ids of the spans above it that describe the same call. */
  twins: (string | undefined)[];
  /** The `plumbline.*` fields of its resource and the spans above it, and its own. */
  inherited: Fields;
  own: Fields;
  documents: string[];
}

const SYSTEM_ROLE = /^(system|developer)$/;
const TOOL_FINISH = /^(tool|function)[_-](calls?|use)$/;
/** Each document is searched for in the prompt, so more would take quadratic time. */
const MOST_SEARCHED = 200;
const LABEL_SCORES = new Map([
  ['pass', 1],
  ['fail', 0],
]);

const isId = (id: unknown): id is string => identifier.safeParse(id).success;
const numbered = (id: unknown, choice: number): unknown =>
  choice === 0 || id === undefined ? id : `${id}:${choice}`;
const evaluationId = (...content: unknown[]): string => `otlp-${digest(JSON.stringify(content))}`;

function hashOf(record: Fields, config: Config): string {
  try {
    return conform(JSON.stringify({ ...record, [MAPPED]: true }), config, () => {}).hash;
  } catch {
    // It was rejected, and so never stored.
    return '';
  }
}

/** The hash that 0.1.0 stored for a choice. It read only these attributes, so this must never change. */
function formerHash({ attributes: all, spanId, time }: PlacedCall, choice: number, config: Config): string {
  const [inputs, answers] = [all['gen_ai.input.messages'], all['gen_ai.output.messages']].map((value) =>
    messagesIn(typeof value === 'string' ? structureIn(value) : value),
  );
  if (!answers?.[choice]) return '';
  const overrides = Object.entries(all).filter(([key]) => key.startsWith('plumbline.'));
  const record = {
    id: numbered(all['gen_ai.response.id'] ?? spanId, choice),
    time,
    source: inputs && promptOf(inputs),
    text: textOf(answers[choice]),
    system: all['gen_ai.response.model'] ?? all['gen_ai.request.model'],
    tags: { service: all['service.name'] },
    ...overridesIn(Object.fromEntries(overrides)),
  };
  return hashOf(record, config);
}

/** The prompt with its tool results, then the documents that it lacks. System messages count only when alone. */
function sourceOf(
  { inputs, documents }: PlacedCall,
  instruction: string | undefined,
): { source: string[]; wasCut: boolean } {
  const pattern = instruction === undefined ? null : new RegExp(instruction, 'gs');
  let wasCut = false;
  const textsOf = ({ text, material }: Turn): string[] => {
    const rest = pattern && text ? text.replace(pattern, '') : text;
    wasCut ||= rest !== text;
    return [...material, rest ?? ''].filter((part) => part.trim() !== '');
  };
  const turns = inputs.filter(({ role }) => !SYSTEM_ROLE.test(role));
  const prompt = (turns.length > 0 ? turns : inputs).flatMap(textsOf).join('\n\n');
  const others = documents.filter((text, i) => i >= MOST_SEARCHED || !prompt.includes(text));
  return { source: [prompt, ...others].filter(Boolean), wasCut };
}

/** Why the choice is no summary, if it is none. */
export function flawOf({ text, callsTool, finishReason }: Turn, fallback: unknown): Notice | undefined {
  const reason = String(finishReason ?? fallback);
  if (reason === 'error') return 'failed';
  if (callsTool || TOOL_FINISH.test(reason)) return 'tool-call';
  return text === null ? 'no-content' : undefined;
}

export function* outputsOf(call: PlacedCall, config: Config): Generator<Result> {
  const { responseId, spanId, time, inherited, own } = call;
  const { source, wasCut } = sourceOf(call, config.traces.instruction);
  if ((own.source ?? inherited.source) === undefined) {
    if (source.length === 0) yield 'no-input';
    else if (config.traces.instruction !== undefined && !wasCut) yield 'no-instruction';
  }
  // Response ids repeat, and log events may tell of several calls in one span.
  const unique = spanId ?? digest(JSON.stringify([time, responseId, call.answers]));
  const id =
    own.id ?? (responseId && isId(`${responseId}@${unique}:99`) ? `${responseId}@${unique}` : unique);
  // An id from above may cover several calls, so it is only an alias.
  const aliases = [responseId, spanId, ...call.twins, inherited.id?.toString()].filter(
    (alias) => alias !== id,
  );
  for (const [choice, answer] of (call.answers ?? []).entries()) {
    const flaw = flawOf(answer, call.finishReasons[choice]);
    if (flaw) {
      yield flaw;
      continue;
    }
    const record = {
      time,
      source: source.length > 0 ? source : undefined,
      text: answer.text,
      system: call.model,
      finish_reason: answer.finishReason || call.finishReasons[choice],
      'tags.service': call.attributes['service.name'],
      ...inherited,
      ...own,
      id: numbered(id, choice),
    };
    const traced = {
      hash: digest(JSON.stringify([unique, answer.text])),
      formerHash: formerHash(call, choice, config),
      aliases: aliases.map((alias) => numbered(alias, choice)).filter(isId),
    };
    yield { record, traced };
  }
}

export function isEvaluation({ attributes }: Observation): boolean {
  return 'gen_ai.evaluation.name' in attributes;
}

/** `span` is the evaluation's, if this process has seen it. */
export function scoreOf(
  { attributes, resource, spanId, time }: Observation,
  span: Span | undefined,
  config: Config,
): Result {
  if ('error.type' in attributes) return 'failed';
  const label = String(attributes['gen_ai.evaluation.score.label']).toLowerCase();
  const score = attributes['gen_ai.evaluation.score.value'] ?? LABEL_SCORES.get(label);
  const named = attributes['gen_ai.response.id'] ?? resource['gen_ai.response.id'];
  if (score === undefined || (named ?? spanId) === undefined) {
    const lacks = score === undefined ? 'gen_ai.evaluation.score.value' : 'gen_ai.response.id and a span';
    return new Refusal('bad-otlp', `The evaluation lacks ${lacks}.`);
  }
  const fields = { time, scores: { [String(attributes['gen_ai.evaluation.name'])]: score } };
  const response = named ?? span?.responseId;
  // The span is the surer name, unless it belongs to something else, such as the judge's own call.
  const about = span?.hasOutput && response === span.responseId ? spanId : (response ?? spanId);
  const id = evaluationId(named, spanId, fields);
  const formerAbout = response ?? spanId;
  const former = { id: evaluationId(formerAbout, fields), about: formerAbout, ...fields };
  return {
    record: { id, about, ...fields },
    traced: { hash: id, formerHash: hashOf(former, config), aliases: [former.id] },
  };
}
