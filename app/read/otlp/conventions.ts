// Where each tracer puts the parts of a model call.
import { type Fields, isFields } from '../../../operators/clean/json.ts';
import { indexed, listOf, materialOf, parsed, type Turn, turnOf } from './messages.ts';

export interface Call {
  convention: string;
  inputs: Turn[];
  /** One for each choice. Null if the attribute that holds them cannot be read. */
  answers: Turn[] | null;
  model: unknown;
  responseId: string | undefined;
  finishReasons: unknown[];
  /** Its convention lets the messages come apart from the span, as log events. */
  usesEvents?: boolean;
  /** The span only repeats the last call below it. */
  isWrapper?: boolean;
}

/** What a convention finds. The rest is taken from the GenAI attributes, which most tracers also set. */
type Reader = (attributes: Fields) => Partial<Call> | undefined;

const GENERATES = /^(chat|text_completion|completion|generate_content)$/;
/** Langfuse and the AI SDK put a prefix before the metadata that an application gives them. */
const FIELD_KEY =
  /^(?:(langfuse\.(?:observation|trace)\.metadata\.)|ai\.telemetry\.metadata\.)?plumbline\.(.+)/;

const asText = (value: unknown): string | undefined =>
  value == null || value === '' ? undefined : String(value);
const fieldsIn = (value: unknown): Fields => (isFields(value) ? value : {});

/** Spans hold messages as a JSON string, and log events as a structure. */
function messagesIn(attribute: unknown): Turn[] | null {
  const value = parsed(attribute || []);
  return Array.isArray(value) && value.every(isFields) ? value.map(turnOf) : null;
}

/** A prompt as it was passed to a model's client: a text, messages, or arguments that hold either. */
function promptIn(attribute: unknown): Turn[] {
  const value = parsed(attribute);
  const { messages, input, prompt, role } = fieldsIn(value);
  const given =
    messages ??
    input ??
    prompt ??
    (Array.isArray(value) || role || typeof value === 'string' ? value : attribute);
  const turns = listOf(given).map(turnOf);
  // JSON that is no chat is the source itself.
  return turns.some((turn) => turn.role || turn.text !== null) ? turns : listOf(attribute).map(turnOf);
}

/** An answer as a model's client returned it. JSON that is no message is the text itself. */
function answersIn(attribute: unknown): Turn[] {
  const value = parsed(attribute);
  const items = listOf(fieldsIn(value).choices ?? value);
  const turns = items.map(turnOf).filter((turn) => turn.role || turn.callsTool);
  if (turns.length > 0) return turns;
  const ofBlocks = turnOf({ content: value });
  if (Array.isArray(value) && value.every(isFields) && ofBlocks.text !== null) return [ofBlocks];
  return listOf(typeof value === 'string' ? value : attribute).map(turnOf);
}

const genAi: Reader = (attributes) => {
  const output = attributes['gen_ai.output.messages'];
  return output === undefined ? undefined : { answers: messagesIn(output) };
};

const vercel: Reader = (attributes) => {
  const operation = /^ai\.(?:generate|stream)(?:Text|Object)(\.do\w+)?$/.exec(
    String(attributes['ai.operationId']),
  );
  if (!operation) return undefined;
  const answer = {
    content: attributes['ai.response.text'] ?? attributes['ai.response.object'],
    tool_calls: parsed(attributes['ai.response.toolCalls']),
  };
  return {
    inputs: promptIn(attributes['ai.prompt.messages']),
    answers: [turnOf(answer)],
    finishReasons: listOf(attributes['ai.response.finishReason']),
    isWrapper: operation[1] === undefined,
  };
};

const openInference: Reader = (attributes) => {
  if (attributes['openinference.span.kind'] !== 'LLM') return undefined;
  const inputs = indexed(attributes, 'llm.input_messages').map(turnOf);
  const answers = indexed(attributes, 'llm.output_messages').map(turnOf);
  const output = attributes['output.value'];
  const { id, choices } = fieldsIn(parsed(output));
  const reasons = listOf(choices).map((choice) => fieldsIn(choice).finish_reason);
  return {
    inputs: inputs.length > 0 ? inputs : promptIn(attributes['input.value']),
    // The Responses API gives reasoning as a message of its own.
    answers:
      answers.length > 0
        ? answers.filter((turn) => turn.text !== null || turn.callsTool)
        : choices
          ? listOf(choices).map(turnOf)
          : answersIn(output),
    model: attributes['llm.model_name'],
    responseId: asText(id),
    finishReasons: reasons.length > 0 ? reasons : listOf(attributes['llm.finish_reason']),
  };
};

const langfuse: Reader = (attributes) => {
  if (attributes['langfuse.observation.type'] !== 'generation') return undefined;
  return {
    inputs: promptIn(attributes['langfuse.observation.input']),
    answers: answersIn(attributes['langfuse.observation.output']),
    model: attributes['langfuse.observation.model.name'],
  };
};

/** The conventions before 1.37, and earlier versions of OpenLLMetry. */
const earlierGenAi: Reader = (attributes) => {
  const [inputs, answers] = ['gen_ai.prompt', 'gen_ai.completion'].map((key) => {
    const whole = attributes[key];
    if (whole === undefined) return indexed(attributes, key).map(turnOf);
    return Array.isArray(whole) ? whole.map(turnOf) : (key === 'gen_ai.prompt' ? promptIn : answersIn)(whole);
  });
  const named = attributes['gen_ai.operation.name'] ?? attributes['llm.request.type'];
  const generates = named ? GENERATES.test(String(named)) : 'gen_ai.request.model' in attributes;
  if (!generates && answers.length === 0) return undefined;
  return { ...(inputs.length > 0 && { inputs }), answers, usesEvents: true };
};

const CONVENTIONS = Object.entries({ genAi, vercel, openInference, langfuse, earlierGenAi });

/** The model call that these attributes describe, if any. */
export function callIn(attributes: Fields): Call | undefined {
  for (const [convention, read] of CONVENTIONS) {
    const found = read(attributes);
    if (!found) continue;
    return {
      convention,
      answers: [],
      ...found,
      inputs: found.inputs ?? messagesIn(attributes['gen_ai.input.messages']) ?? [],
      model: found.model ?? attributes['gen_ai.response.model'] ?? attributes['gen_ai.request.model'],
      responseId: asText(attributes['gen_ai.response.id']) ?? found.responseId,
      finishReasons: found.finishReasons ?? listOf(attributes['gen_ai.response.finish_reasons']),
    };
  }
  return undefined;
}

export function hasFailed(attributes: Fields): boolean {
  return 'error.type' in attributes || attributes['langfuse.observation.level'] === 'ERROR';
}

/** The texts that a retriever's span has found. */
export function documentsIn(attributes: Fields): string[] {
  const isRetriever = attributes['langfuse.observation.type'] === 'retriever';
  const whole = attributes[isRetriever ? 'langfuse.observation.output' : 'gen_ai.retrieval.documents'];
  return [...indexed(attributes, 'retrieval.documents'), ...listOf(parsed(whole))].flatMap((item) =>
    materialOf(
      isFields(item) ? (item['document.content'] ?? item.content ?? item.page_content ?? item.text) : item,
    ),
  );
}

/** The record's fields that `plumbline.*` attributes give. */
export function overridesIn(attributes: Fields): Fields {
  const entries = Object.entries(attributes).flatMap(([key, value]) => {
    const [, langfusePrefix, field] = FIELD_KEY.exec(key) ?? [];
    return field ? [[field, langfusePrefix ? parsed(value) : value]] : [];
  });
  return Object.fromEntries(entries);
}
