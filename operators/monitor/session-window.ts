import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import type { CachedTable } from '../../lib/state/cached-table.ts';
import type { Tables } from '../../lib/state/state-store.ts';
import { hash32 } from '../../lib/statistics/hash.ts';
import type { Context } from '../operator.ts';

/** A request's session closes when this many other items, or this long, have passed without one for it. */
const QUIET_ITEMS = 50;
const QUIET_TIME = 10 * 60_000;
/** Or when it has this many. */
const MOST_ITEMS = 256;
const PAGE = 100;

/**
 * Repeats further apart than this can only sway windows so long that `watch.minDrop` guards them.
 * Forgetting then keeps a fixed set of requests, voted on for months, from blinding the monitors.
 */
export const FEEDBACK_MEMORY = 5000;

export interface SessionKind {
  name: string;
  /** Names the layout of an item's values. Items that wait under another are dropped. */
  version: string;
  /** For this many items after it entered, a request cannot enter again. */
  memory: number;
}

/** One vote, opinion or text, as the monitors see it. */
export interface Item {
  id: string;
  /** The ids of the records that it is about. */
  about: readonly string[];
  time: number;
  /** NaN, or absent, where a metric has nothing to say. */
  values: number[];
}

export interface ClosedSession<B> {
  items: readonly B[];
  /** When its last item came. */
  position: StreamPosition;
  /** The monitors that this request has entered. */
  observedBy: string[];
}

/** True only the first time that a request is offered to the named monitors. */
export function markObserved(observedBy: string[], monitors: string): boolean {
  return !observedBy.includes(monitors) && observedBy.push(monitors) > 0;
}

interface OpenSession<B> {
  items: B[];
  /** The items seen, the place in the input and the wall clock, when its last one came. */
  seen: number;
  position: StreamPosition;
  wall: number;
}

interface Entered {
  request: number;
  observedBy: string[];
}

interface Page {
  seen: number;
  requests: Entered[];
}

/**
 * Groups items by request. Votes on one source are correlated, and counted singly they would look like
 * a trend; so a request waits until it is idle, and then enters each monitor once.
 */
export class SessionWindow<B extends Item> {
  readonly #context: Context;
  readonly #enter: (session: ClosedSession<B>) => void;
  readonly #memory: number;
  readonly #progress: { seen: number; version: string };
  /** The longest idle first. */
  readonly #waiting: CachedTable<OpenSession<B>, number>;
  readonly #pages: CachedTable<Page, number>;
  readonly #entered = new Map<number, Entered>();

  constructor(
    context: Context,
    tables: Tables,
    { name, version, memory }: SessionKind,
    enter: (session: ClosedSession<B>) => void,
  ) {
    this.#context = context;
    this.#enter = enter;
    this.#memory = memory;
    this.#progress = tables.value(`monitor/${name}-seen`, { seen: 0, version });
    this.#waiting = tables.cachedTable(`monitor/${name}-waiting`, { order: ({ seen }) => seen });
    this.#pages = tables.cachedTable(`monitor/${name}-entered`, { order: ({ seen }) => seen });
    for (const page of this.#pages.entries.values()) {
      for (const entered of page.requests) this.#entered.set(entered.request, entered);
    }
    if (this.#progress.version !== version)
      for (const key of this.#waiting.entries.keys()) this.#waiting.delete(key);
    this.#progress.version = version;
  }

  /** `earlier` is the values that the same item had before it changed. None of them counts twice. */
  add(request: string, item: B, earlier: readonly number[], position: StreamPosition): void {
    // Requests are named by users, at any length; a store's keys are short.
    const key = hash32(request) | 0;
    const items = this.#waiting.entries.get(key)?.items ?? [];
    const place = items.findIndex(({ id }) => id === item.id);
    earlier.forEach((value, m) => {
      const hasEntered = !Number.isNaN(value) && !Number.isFinite(items[place]?.values[m]);
      if (hasEntered && m < item.values.length) item.values[m] = Number.NaN;
    });
    items[place < 0 ? items.length : place] = item;
    const seen = ++this.#progress.seen;
    const waiting = { items, seen, position, wall: this.#context.replay ? 0 : this.#context.now() };
    this.#waiting.delete(key);
    if (items.length < MOST_ITEMS) this.#waiting.set(key, waiting);
    else this.#close(key, waiting);
    this.#release((oldest) => seen - oldest.seen >= QUIET_ITEMS);
  }

  /** The watermark has moved. */
  advance(time: number): void {
    this.#release(({ position }) => time - position.time >= QUIET_TIME);
  }

  /** The wall clock has moved, in a live pipeline. */
  tick(): void {
    this.#release(({ wall }) => this.#context.now() - wall >= QUIET_TIME);
  }

  flush(): void {
    this.#release(() => true);
  }

  forget(recordId: string): void {
    for (const [key, waiting] of this.#waiting.entries) {
      const items = waiting.items.filter(({ about }) => !about.includes(recordId));
      if (items.length === 0) this.#waiting.delete(key);
      else if (items.length < waiting.items.length) this.#waiting.set(key, { ...waiting, items });
    }
  }

  #release(isQuiet: (oldest: OpenSession<B>) => boolean): void {
    for (const [key, waiting] of this.#waiting.entries) {
      if (!isQuiet(waiting)) return;
      this.#waiting.delete(key);
      this.#close(key, waiting);
    }
  }

  #close(request: number, { items, position }: OpenSession<B>): void {
    const page = this.#currentPage();
    const observedBy = [...(this.#entered.get(request)?.observedBy ?? [])];
    const observedBefore = observedBy.length;
    this.#enter({ items, position, observedBy });
    if (observedBy.length === observedBefore) return;
    const entered = { request, observedBy };
    this.#entered.set(request, entered);
    page.requests.push(entered);
  }

  #currentPage(): Page {
    const seen = this.#progress.seen - (this.#progress.seen % PAGE);
    const page = this.#pages.entries.get(seen) ?? { seen, requests: [] };
    this.#pages.set(seen, page);
    if (page.requests.length > 0) return page;
    for (const [oldKey, old] of this.#pages.entries) {
      if (seen - old.seen <= this.#memory) break;
      for (const entered of old.requests) {
        if (this.#entered.get(entered.request) === entered) this.#entered.delete(entered.request);
      }
      this.#pages.delete(oldKey);
    }
    return page;
  }
}

export function latestTime(items: readonly Item[]): number {
  return items.reduce((latest, { time }) => Math.max(latest, time), 0);
}
