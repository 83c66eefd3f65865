import { LRUCache } from 'lru-cache';
import { digest } from '../../../operators/clean/hash.ts';
import type { Fields } from '../../../operators/clean/json.ts';
import { type Call, documentsIn, hasFailed, overridesIn } from './conventions.ts';
import type { Observation } from './wire.ts';

/** What a span means for the calls in it and below it. */
export interface Span {
  id: string;
  parentId: string | undefined;
  overrides: Fields;
  /** It matches `traces.summaries`. */
  chosen: boolean;
  failed: boolean;
  responseId: string | undefined;
  model: unknown;
  /** A hash of its answers, if it is a call. */
  answers: string | undefined;
  /** An output has been made of it, and has its id as an alias. */
  hasOutput?: true;
}

interface Retrieval {
  time: number;
  documents: string[];
}

/** Also ends the walk through spans that name each other as parents. */
const MOST_ANCESTORS = 100;
const MOST_RETRIEVALS = 16;

function cache<T extends object | string>(maxSize: number): LRUCache<string, T> {
  return new LRUCache({
    maxSize,
    sizeCalculation: (value, key) => key.length + JSON.stringify(value).length,
  });
}

export function answersHash({ answers }: Call): string {
  return digest(JSON.stringify(answers?.map(({ text }) => text?.trim()) ?? null));
}

export function isChosen({ name, attributes, resource }: Observation, selectors: readonly string[]): boolean {
  return selectors.some((selector) => {
    const [, key, value] = /^(.+?)=(.*)/.exec(selector) ?? [];
    return selector === name || (key !== undefined && String(attributes[key] ?? resource[key]) === value);
  });
}

/** The spans that came most recently. Those of one trace come in any order, over several exports. */
export class SpanTree {
  readonly #selectors: readonly string[];
  readonly #spans = cache<Span>(16_000_000);
  /** By the retriever's parent. */
  readonly #retrievals = cache<Retrieval[]>(16_000_000);
  /** Where a call was read, relative to a span: by the span's id, and by its id with the hash of the answers. */
  readonly #read = cache<'here' | 'below'>(4_000_000);
  /** By a parent's id with the hash of the answers, the convention that they were first read in. */
  readonly #conventions = cache<string>(2_000_000);

  constructor(selectors: readonly string[]) {
    this.#selectors = selectors;
  }

  add(id: string, observation: Observation, call: Call | undefined): Span {
    const { parentId, attributes, time = 0 } = observation;
    const span: Span = {
      id,
      parentId,
      overrides: overridesIn(attributes),
      chosen: isChosen(observation, this.#selectors),
      failed: observation.failed || hasFailed(attributes),
      responseId: call?.responseId ?? attributes['gen_ai.response.id']?.toString(),
      model: call?.model,
      answers: call && answersHash(call),
    };
    this.#spans.set(id, span);
    const documents = documentsIn(attributes);
    if (parentId && documents.length > 0) {
      const all = [...(this.#retrievals.get(parentId) ?? []), { time, documents }];
      this.#retrievals.set(parentId, all.sort((x, y) => x.time - y.time).slice(-MOST_RETRIEVALS));
    }
    return span;
  }

  get(id: string | undefined): Span | undefined {
    return id === undefined ? undefined : this.#spans.get(id);
  }

  /** The span and those above it, as far as they have come, and the id of the first that has not. */
  lineage(id: string | undefined): { spans: Span[]; missing: string | undefined } {
    const spans: Span[] = [];
    let missing = id;
    for (let span = this.get(id); span && spans.length < MOST_ANCESTORS; span = this.get(missing)) {
      spans.push(span);
      missing = span.parentId;
    }
    return { spans, missing };
  }

  /** Whether a call in or below this span has been dealt with. */
  wasRead(id: string): boolean {
    return this.#read.has(id);
  }

  /** `ids` are those of the call's span and the spans above it. */
  markRead(ids: readonly string[], call: Call): void {
    const answers = answersHash(call);
    for (const [i, id] of ids.entries()) {
      const place = i === 0 ? 'here' : 'below';
      this.#read.set(id, place).set(`${id} ${answers}`, place);
    }
    if (ids.length > 1) this.#conventions.set(`${ids[1]} ${answers}`, call.convention);
  }

  /** Whether the same answers were read below the span, above it, or beside it from another tracer. */
  isRepeat([id, ...above]: readonly string[], call: Call): boolean {
    const answers = answersHash(call);
    return (
      this.#read.get(`${id} ${answers}`) === 'below' ||
      above.some((other) => this.#read.get(`${other} ${answers}`) === 'here') ||
      (this.#conventions.get(`${above[0]} ${answers}`) ?? call.convention) !== call.convention
    );
  }

  /** What the last retriever before `time` found, under the first of these spans that has one. */
  documents(ids: readonly string[], time = Number.POSITIVE_INFINITY): string[] {
    const latest = ids.map((id) => this.#retrievals.get(id)?.findLast((one) => one.time <= time));
    return latest.find(Boolean)?.documents ?? [];
  }
}
