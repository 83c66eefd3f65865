import type { Config } from '../schemas/config/index.ts';
import type { Tables } from './state/state-store.ts';

/** The watermark is the latest time that QUORUM of the last WINDOW records have reached. */
const WINDOW = 32;
const QUORUM = 8;

export interface Timed {
  time: number;
  /** The record had no time, and was given that of its arrival or, in a replay, of the record before it. */
  stamped: boolean;
}

interface ClockSettings {
  config: Pick<Config, 'retention'>;
  replay: boolean;
  now(): number;
}

/**
 * Event time, which pairing, expiry and the monitors all go by. Fewer than eight wrong dates in 32 records cannot
 * move the watermark. It never goes back, and in a live pipeline never passes the wall clock.
 */
export class Clock {
  /** How far the typical recent record was behind the watermark, just before that last moved. */
  lateness = 0;
  readonly #settings: ClockSettings;
  readonly #state: { watermark: number; recent: number[] };

  constructor(settings: ClockSettings, state: Tables) {
    this.#settings = settings;
    this.#state = state.value('clock', { watermark: 0, recent: [] });
  }

  /** 0 until enough records have shown a time. */
  get watermark(): number {
    return this.#state.watermark;
  }

  /** Feedback from before this time is overdue. Until there is a quorum, two records decide that. */
  get cutoff(): number {
    const { watermark, recent } = this.#state;
    const reached = watermark || (new Float64Array(recent).sort().at(-2) ?? 0);
    return reached - this.#settings.config.retention.records;
  }

  /** The time, unless a live pipeline knows that it has not come yet. */
  capped(time: number): number {
    return this.#settings.replay ? time : Math.min(time, this.#settings.now());
  }

  /** Returns whether the watermark moved. */
  observe({ time, stamped }: Timed): boolean {
    const { recent, watermark } = this.#state;
    // A replay's stamp only repeats another record's time.
    if (stamped && this.#settings.replay) return false;
    if (recent.push(this.capped(time)) > WINDOW) recent.shift();
    if (time <= watermark) return false;
    const sorted = new Float64Array(recent).sort();
    // A live stamp is a reading of the wall clock, and needs no confirmation.
    const reached = stamped ? this.capped(time) : (sorted.at(-QUORUM) ?? 0);
    if (reached > watermark) this.lateness = Math.max(0, watermark - sorted[sorted.length >> 1]);
    return this.#advance(reached);
  }

  /** No quorum can come once the input has ended, so the last two records decide. Returns whether the watermark moved. */
  finish(): boolean {
    const { recent } = this.#state;
    return recent.length > 1 && this.#advance(Math.min(...recent.slice(-2)));
  }

  /**
   * Whether something may be removed: it is past retention by its own time, and has been kept for
   * `retention.grace` since it `arrived`, so that the parts of a backfill find each other. Never in a replay.
   */
  hasExpired(time: number, arrived: number): boolean {
    const { config, replay, now } = this.#settings;
    return (
      !replay && time + config.retention.records < this.watermark && arrived + config.retention.grace <= now()
    );
  }

  /** Whether two records are close enough in time to be joined or paired. Their order of arrival does not matter. */
  withinRetention(x: Timed, y: Timed): boolean {
    return x.stamped || y.stamped || Math.abs(x.time - y.time) <= this.#settings.config.retention.records;
  }

  #advance(time: number): boolean {
    if (time <= this.watermark) return false;
    this.#state.watermark = time;
    return true;
  }
}
