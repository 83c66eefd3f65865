import { LRUCache } from 'lru-cache';
import { openAiPost } from '../../operators/clean/data-sets.ts';
import { isFields } from '../../operators/clean/json.ts';
import type { Found } from './frame.ts';

/** How far a row looks ahead for its post's reference, and how much of earlier references is kept. */
const WINDOW_CHARACTERS = 16_000_000;
/** The data's references are a few sentences. Copying a far longer one would inflate a small input. */
const LONGEST_REFERENCE = 4000;

/** The post that a row of OpenAI's summarize_from_feedback still needs a reference for, if any. */
type Waiting = { found: Found; post: string | null };

/**
 * In OpenAI's data the human reference appears only as a candidate, with policy `ref`. This copies it to
 * the other rows of its post. Clean cannot: it keeps no state, and the reference may come later.
 */
export class PostReferences {
  readonly #known = new LRUCache<string, string>({
    maxSize: WINDOW_CHARACTERS,
    sizeCalculation: (text, post) => text.length + post.length + 50,
  });

  async *fill(batches: AsyncIterable<Found[]>): AsyncGenerator<Found[]> {
    const queue: Waiting[] = [];
    let ahead = 0;
    const release = (window: number): Found[] => {
      const ready: Found[] = [];
      for (const { found, post } of queue) {
        const reference = post === null ? undefined : this.#known.get(post);
        if (post !== null && reference === undefined && ahead <= window) break;
        ahead -= found.json.length + 100;
        const added = reference === undefined ? null : `{"references":[${JSON.stringify(reference)}],`;
        ready.push(added ? { ...found, json: added + found.json.slice(1) } : found);
      }
      queue.splice(0, ready.length);
      return ready;
    };
    for await (const batch of batches) {
      // One row at a time, so that what a row can see does not depend on how the input was chunked.
      yield batch.flatMap((found) => {
        queue.push({ found, post: this.#register(found.json) });
        ahead += found.json.length + 100;
        return release(WINDOW_CHARACTERS);
      });
    }
    yield release(-1);
  }

  #register(json: string): string | null {
    if (!json.includes('policy"')) return null;
    let record: unknown;
    try {
      record = JSON.parse(json);
    } catch {
      return null;
    }
    const { post, reference } = (isFields(record) && openAiPost(record)) || {};
    if (typeof post !== 'string') return null;
    if (typeof reference !== 'string') return post;
    if (reference.length <= LONGEST_REFERENCE) this.#known.set(post, reference);
    return null;
  }
}
