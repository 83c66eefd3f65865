import { hash32 } from '../../lib/statistics/hash.ts';
import type { Context } from '../operator.ts';
import type { Moment } from './moment.ts';
import type { Shelf, Shelves } from './shelves.ts';

/** A request has settled when this many others' ballots, or this long, have passed without one for it. */
const QUIET_BALLOTS = 50;
const QUIET_TIME = 10 * 60_000;
/** A request that never falls quiet enters with this many. */
const MOST_BALLOTS = 256;
const PAGE = 100;

/**
 * Repeats further apart than this can only sway windows so long that `watch.minDrop` guards them.
 * Forgetting then keeps a fixed set of requests, voted on for months, from blinding the monitors.
 */
export const FEEDBACK_MEMORY = 5000;

export interface SettlerKind {
  name: string;
  /** Names the layout of a ballot's values. Ballots that wait under another are dropped. */
  version: string;
  /** For this many ballots after it entered, a request cannot enter again. */
  memory: number;
}

/** One vote, opinion or text, as the monitors see it. */
export interface Ballot {
  id: string;
  /** The ids of the records that it is about. */
  about: readonly string[];
  time: number;
  /** NaN, or absent, where a metric has nothing to say. */
  values: number[];
}

export interface Settled<B> {
  ballots: readonly B[];
  /** When its last ballot came. */
  moment: Moment;
  /** The monitors that this request has entered. */
  claimed: string[];
}

/** True only the first time that a request is offered to the named monitors. */
export function claim(claimed: string[], monitors: string): boolean {
  return !claimed.includes(monitors) && claimed.push(monitors) > 0;
}

interface Waiting<B> {
  ballots: B[];
  /** The ballots seen, the place in the input and the wall clock, when its last one came. */
  seen: number;
  moment: Moment;
  wall: number;
}

interface Entered {
  request: number;
  claimed: string[];
}

interface Page {
  seen: number;
  requests: Entered[];
}

/**
 * Makes the request the unit. Votes on one source are alike, and counted singly they would pass for
 * a trend; so a request waits until it is quiet, and then enters each monitor once.
 */
export class Settler<B extends Ballot> {
  readonly #context: Context;
  readonly #enter: (settled: Settled<B>) => void;
  readonly #memory: number;
  readonly #progress: { seen: number; version: string };
  /** The longest quiet first. */
  readonly #waiting: Shelf<Waiting<B>, number>;
  readonly #pages: Shelf<Page, number>;
  readonly #entered = new Map<number, Entered>();

  constructor(
    context: Context,
    shelves: Shelves,
    { name, version, memory }: SettlerKind,
    enter: (settled: Settled<B>) => void,
  ) {
    this.#context = context;
    this.#enter = enter;
    this.#memory = memory;
    this.#progress = shelves.cell('local', `${name}-seen`, { seen: 0, version });
    this.#waiting = shelves.shelf('local', `${name}-waiting`, ({ seen }) => seen);
    this.#pages = shelves.shelf('local', `${name}-entered`, ({ seen }) => seen);
    for (const page of this.#pages.entries.values()) {
      for (const entered of page.requests) this.#entered.set(entered.request, entered);
    }
    if (this.#progress.version !== version)
      for (const key of this.#waiting.entries.keys()) this.#waiting.delete(key);
    this.#progress.version = version;
  }

  /** `earlier` is the values that the same ballot had before it changed. None of them counts twice. */
  add(request: string, ballot: B, earlier: readonly number[], moment: Moment): void {
    // Requests are named by users, at any length; a store's keys are short.
    const key = hash32(request) | 0;
    const ballots = this.#waiting.entries.get(key)?.ballots ?? [];
    const place = ballots.findIndex(({ id }) => id === ballot.id);
    earlier.forEach((value, m) => {
      const hasEntered = !Number.isNaN(value) && !Number.isFinite(ballots[place]?.values[m]);
      if (hasEntered && m < ballot.values.length) ballot.values[m] = Number.NaN;
    });
    ballots[place < 0 ? ballots.length : place] = ballot;
    const seen = ++this.#progress.seen;
    const waiting = { ballots, seen, moment, wall: this.#context.replay ? 0 : this.#context.now() };
    this.#waiting.delete(key);
    if (ballots.length < MOST_BALLOTS) this.#waiting.set(key, waiting);
    else this.#settle(key, waiting);
    this.#release((oldest) => seen - oldest.seen >= QUIET_BALLOTS);
  }

  /** Records have shown this time. */
  advance(time: number): void {
    this.#release(({ moment }) => time - moment.time >= QUIET_TIME);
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
      const ballots = waiting.ballots.filter(({ about }) => !about.includes(recordId));
      if (ballots.length === 0) this.#waiting.delete(key);
      else if (ballots.length < waiting.ballots.length) this.#waiting.set(key, { ...waiting, ballots });
    }
  }

  #release(isQuiet: (oldest: Waiting<B>) => boolean): void {
    for (const [key, waiting] of this.#waiting.entries) {
      if (!isQuiet(waiting)) return;
      this.#waiting.delete(key);
      this.#settle(key, waiting);
    }
  }

  #settle(request: number, { ballots, moment }: Waiting<B>): void {
    const page = this.#currentPage();
    const claimed = [...(this.#entered.get(request)?.claimed ?? [])];
    const claimedBefore = claimed.length;
    this.#enter({
      ballots,
      moment,
      claimed,
    });
    if (claimed.length === claimedBefore) return;
    const entered = { request, claimed };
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

export function latestTime(ballots: readonly Ballot[]): number {
  return ballots.reduce((latest, { time }) => Math.max(latest, time), 0);
}
