import { type Fields, isFields } from './json.ts';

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
