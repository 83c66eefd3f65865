// Chat messages, in the shapes that tracers and model providers give them.
import { type Fields, isFields } from '../../../operators/clean/json.ts';

export interface Turn {
  role: string;
  /** Null if it holds none, or the tracer hid it. */
  text: string | null;
  /** The tool results and documents in it. */
  material: string[];
  callsTool: boolean;
  finishReason: unknown;
}

const TEXT_PART = /^((input_|output_)?text|refusal)$/;
const TOOL_CALL = /^(tool|function)[_-](calls?|use)$/;
const MATERIAL_PART = /^(tool_call_response|tool[_-]result|function_call_output|document|search_result)$/;
const TOOL_ROLE = /^(tool|function)$/;
/** What OpenInference writes in place of a hidden text. */
const HIDDEN = '__REDACTED__';

/** The value that a string holds as JSON; otherwise the value itself. */
export function parsed(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*["[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value == null ? [] : [value];
}

/** The list that is spread over attributes such as `PREFIX.0.role` and `PREFIX.1.role`. */
export function indexed(attributes: Fields, prefix: string): Fields[] {
  const items = new Map<number, [string, unknown][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const match =
      key.startsWith(prefix) &&
      /^\.(\d+)\.(?:message\.|message_content\.)?(.+)/.exec(key.slice(prefix.length));
    if (!match) continue;
    const entries = items.get(Number(match[1])) ?? [];
    entries.push([match[2], value]);
    items.set(Number(match[1]), entries);
  }
  return [...items].sort(([x], [y]) => x - y).map(([, entries]) => Object.fromEntries(entries));
}

/** The texts of a tool's result or a document, without their wrapping. Other data is written as JSON. */
export function materialOf(value: unknown): string[] {
  return listOf(value).flatMap((item) => {
    if (!isFields(item)) return typeof item === 'string' ? item : JSON.stringify(item);
    if (/image|base64|media/.test(String(item.type))) return [];
    const isWrapper = MATERIAL_PART.test(String(item.type)) || item.type === 'text' || item.type === 'json';
    const inner =
      item.response ??
      item.result ??
      item.output ??
      item.content ??
      item.text ??
      item.value ??
      item.data ??
      item.source;
    return isWrapper ? materialOf(inner) : JSON.stringify(item);
  });
}

function textsOf(part: unknown): string[] {
  const isText = isFields(part) && TEXT_PART.test(String(part.type ?? 'text'));
  const text = isText ? (part.text ?? part.content ?? part.refusal) : part;
  return typeof text === 'string' && text !== HIDDEN ? [text] : [];
}

/** Takes a message, a choice that wraps one, an item of OpenAI's Responses API, or a bare text. */
export function turnOf(given: unknown): Turn {
  const outer: Fields = isFields(given) ? given : { content: given };
  const message = isFields(outer.message) ? outer.message : outer;
  const role = String(message.role ?? '').toLowerCase();
  const isPart = role === '' && typeof message.type === 'string' && message.type !== 'message';
  const content = isPart ? message : (message.content ?? message.parts ?? message.text ?? message.refusal);
  const parts = listOf(content ?? indexed(message, 'contents'));
  const typeOf = (part: unknown): string => String(isFields(part) && part.type);
  const isResult = TOOL_ROLE.test(role);
  const texts = isResult ? [] : parts.flatMap(textsOf);
  const hasCalls = Object.entries(message).some(
    ([key, value]) => /^(tool_calls|function_call)/.test(key) && listOf(value).length > 0,
  );
  return {
    role,
    text: texts.length > 0 ? texts.join('\n') : null,
    material: materialOf(parts.filter((part) => isResult || MATERIAL_PART.test(typeOf(part)))),
    callsTool: hasCalls || parts.some((part) => TOOL_CALL.test(typeOf(part))),
    finishReason: outer.finish_reason,
  };
}
