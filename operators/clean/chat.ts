import { type Fields, isFields, scalarText, structureIn } from './json.ts';

export type Message = Fields & { role: string };

const ASSISTANT_ROLE = /^(assistant|model|gpt|bot|ai)$/i;
const SYSTEM_ROLE = /^(system|developer)$/i;

/** The value as chat messages: `{role, content}`, or `{role, parts}` as OpenTelemetry writes them. */
export function messagesIn(value: unknown): Message[] | null {
  if (!Array.isArray(value) || value.length === 0) return null;
  return value.every((item) => isFields(item) && typeof item.role === 'string') ? value : null;
}

/** Null when the message holds no text, as when it only calls a tool. */
export function textOf(message: Message): string | null {
  const content = message.content ?? message.parts;
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return null;
  const texts = content
    .map((part) => (isFields(part) && (part.type ?? 'text') === 'text' ? (part.text ?? part.content) : part))
    .filter((text) => typeof text === 'string');
  return texts.length > 0 ? texts.join('\n') : null;
}

/** What the model was given. System instructions count only when there is nothing else. */
export function promptOf(messages: readonly Message[]): string {
  const turns = messages.filter(({ role }) => !SYSTEM_ROLE.test(role));
  return (turns.length > 0 ? turns : messages).flatMap((message) => textOf(message) ?? []).join('\n\n');
}

/** A conversation's last answer, and the messages before it as the prompt. */
export function splitAtAnswer(messages: readonly Message[]): { prompt: string; answer: string | null } {
  const last = messages.findLastIndex(({ role }) => ASSISTANT_ROLE.test(role));
  if (last < 0) return { prompt: promptOf(messages), answer: null };
  return { prompt: promptOf(messages.slice(0, last)), answer: textOf(messages[last]) };
}

const KNOWN_ROLE = /^(assistant|model|gpt|bot|ai|system|developer|user|human|tool)$/i;

/** A refusal is what the user got in place of a summary, so it is the message's text. */
function plainMessage(item: unknown): Message | null {
  if (!isFields(item)) return null;
  const role = item.role ?? item.from ?? item.type;
  const content = item.content ?? item.parts ?? item.value ?? item.refusal;
  if (typeof role !== 'string' || !KNOWN_ROLE.test(role) || content == null) return null;
  if (!Array.isArray(content)) return { role, content: content || item.refusal || content };
  const plainPart = (part: unknown): unknown =>
    isFields(part) && /^(input_text|output_text|refusal)$/.test(scalarText(part.type))
      ? (part.text ?? part.refusal)
      : part;
  return { role, content: content.map(plainPart) };
}

function unwrapped(value: unknown): unknown {
  if (!isFields(value) || 'role' in value) return value;
  const [first] = [value.choices ?? value.candidates].flat();
  if (isFields(first)) return first.message ?? first.content;
  return value.messages ?? value.output ?? value.input ?? value.contents ?? value.message ?? value;
}

/**
 * The messages in whatever holds a chat: JSON in a string, a request or response body, or the items of OpenAI's
 * Responses API, of which reasoning and tool calls are left out.
 */
export function conversationIn(value: unknown): Message[] | null {
  const items = [unwrapped(typeof value === 'string' ? structureIn(value) : value)].flat();
  if (!items.every(isFields)) return null;
  const messages = items.flatMap((item) => plainMessage(item) ?? []);
  return messages.length > 0 ? messages : null;
}

/** Why the model stopped, if the value is a provider's response body that says so. */
export function finishReasonIn(value: unknown): unknown {
  const body = typeof value === 'string' ? structureIn(value) : value;
  if (!isFields(body)) return undefined;
  const [first] = [body.choices ?? body.candidates].flat();
  if (isFields(first)) return first.finish_reason ?? first.finishReason;
  if (isFields(body.incomplete_details)) return body.incomplete_details.reason;
  return body.stop_reason ?? body.done_reason;
}

/** The conversation up to its answer number `turn`, counted from 1; null if there is no later answer. */
export function untilTurn(messages: readonly Message[], turn: number): Message[] | null {
  const answers = [...messages.keys()].filter((i) => ASSISTANT_ROLE.test(messages[i].role));
  return turn >= 1 && turn < answers.length ? messages.slice(0, answers[turn - 1] + 1) : null;
}
