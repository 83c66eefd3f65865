// What surrounds a model's answer: its reasoning, and the JSON that it was asked to reply in.

export interface Unwrapped {
  text: string;
  /** The wrapper was never closed. */
  isOpen: boolean;
}

const REASONING_TAG =
  /[<[◁](\/?)(?:think|thinking|thoughts?|reasoning|scratchpad|reflection|analysis)[>\]▷]/gi;
/** OpenAI's open-weight models write their reasoning before this. */
const FINAL_CHANNEL = '<|channel|>final<|message|>';

export function withoutReasoning(raw: string): Unwrapped {
  const answer = raw.slice(Math.max(0, raw.lastIndexOf(FINAL_CHANNEL))).replace(FINAL_CHANNEL, '');
  let [text, from, depth] = ['', 0, 0];
  for (const { 0: tag, 1: closes, index } of answer.matchAll(REASONING_TAG)) {
    // "[Analysis]" is a label; only Mistral's "[THINK]" is a tag.
    if (tag[0] === '[' && !tag.endsWith('THINK]')) continue;
    // Some chat templates put the opening tag in the prompt, so that the output has only the closing one.
    if (depth === 0) text = closes ? '' : text + answer.slice(from, index);
    depth = Math.max(0, depth + (closes ? -1 : 1));
    from = index + tag.length;
  }
  return { text: (depth > 0 ? text : text + answer.slice(from)).trim(), isOpen: depth > 0 };
}

const ANSWER_KEY = /summar|resumen|tl;?_?dr|points|bullets|takeaways|highlights/i;
const GENERAL_KEY = /^(?:final_?)?(?:answer|text|content|output|response|result)$/i;
const ASIDE_KEY = /^(?:title|heading|role|type|id|lang\w*|reasoning|thoughts?|thinking|rationale)$/i;
const MOST_DEPTH = 16;

/** The strings under the keys that name an answer, or failing those under any that may hold one. */
function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null || depth > MOST_DEPTH) return [];
  const entries = Object.entries(value).filter(([key]) => !ASIDE_KEY.test(key));
  const named = [ANSWER_KEY, GENERAL_KEY].map((name) => entries.filter(([key]) => name.test(key)));
  const bullet = Array.isArray(value) && value.every((item) => typeof item === 'string') ? '- ' : '';
  return (named.find(({ length }) => length > 0) ?? entries).flatMap(([, item]) =>
    stringsIn(item, depth + 1).map((text) => bullet + text),
  );
}

/** What completes JSON that is whole, or that was cut off in its usual places. */
const COMPLETIONS = ['', '"}', '}', '"]}', ']}', '"]', '"}}', '"}]}'];

/** Any other text is returned as it is. */
export function unwrapJson(raw: string): Unwrapped {
  for (const completion of /^\s*(?:\{\s*"|\[\s*["{])/.test(raw) ? COMPLETIONS : []) {
    try {
      // Models often leave line breaks unescaped in a string.
      const json = (raw + completion).replace(/"(?:[^"\\]|\\.)*"?/gs, (text) => text.replaceAll('\n', '\\n'));
      return { text: stringsIn(JSON.parse(json)).join('\n\n'), isOpen: completion !== '' };
    } catch {
      // Not JSON with this completion.
    }
  }
  return { text: raw, isOpen: false };
}
