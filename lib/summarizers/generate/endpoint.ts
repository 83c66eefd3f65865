import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../../schemas/errors/index.ts';
import { type GenerationRequest, mostTokens, type TextGenerator } from './generator.ts';

const ATTEMPTS = 3;
const LONGEST_WAIT = 30_000;

interface Completion {
  choices?: { message?: { content?: unknown } }[];
}

/** Milliseconds to wait before trying again, or null if that would not help. */
function retryDelay({ status, headers }: Response, attempt: number): number | null {
  if (attempt >= ATTEMPTS || (status !== 429 && status < 500)) return null;
  const asked = Number.parseFloat(headers.get('retry-after') ?? '');
  return Math.min(LONGEST_WAIT, 1000 * (asked >= 0 ? asked : attempt));
}

/** A chat model behind an OpenAI-compatible API. */
export function openEndpoint(base: string, { model, apiKey, timeout }: Config['summarize']): TextGenerator {
  if (model === undefined) {
    throw new PlumblineError(
      'bad-config',
      "summarize.endpoint needs summarize.model, the model's name there.",
    );
  }
  const address = new URL(base);
  address.pathname = address.pathname.replace(/(\/chat\/completions)?\/?$/, '/chat/completions');
  // An answer's body may quote the source, so no message quotes the body.
  const failure = (what: string): PlumblineError =>
    new PlumblineError('endpoint-failed', `${address.origin}${address.pathname} ${what}.`);

  async function complete(body: string, attempt = 1): Promise<string> {
    const response = await fetch(address, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body,
      // Sources go only to the address that the user gave.
      redirect: 'manual',
      signal: AbortSignal.timeout(timeout),
    }).catch((error: Error) => {
      throw failure(`did not answer: ${messageOf(error.cause ?? error)}`);
    });
    if (!response.ok) {
      await response.body?.cancel();
      const delay = retryDelay(response, attempt);
      if (delay === null) throw failure(`answered with status ${response.status}`);
      await sleep(delay);
      return complete(body, attempt + 1);
    }
    const completion = (await response.json().catch(() => null)) as Completion | null;
    const content = completion?.choices?.[0]?.message?.content;
    if (typeof content !== 'string' || !content.trim()) throw failure('answered with no chat completion');
    return content.trim();
  }

  return {
    async generate({ instruction, text, opening, mostWords }: GenerationRequest): Promise<string> {
      const start = opening && ` Start with exactly these words: ${opening}`;
      const messages = [
        { role: 'system', content: `${instruction} Reply with nothing else.${start}` },
        { role: 'user', content: text },
      ];
      const request = { model, messages, temperature: 0, seed: 0, max_tokens: mostTokens(mostWords) };
      const answer = await complete(JSON.stringify(request));
      return answer.toLowerCase().startsWith(opening.toLowerCase()) ? answer : `${opening} ${answer}`;
    },
    async close(): Promise<void> {},
  };
}
