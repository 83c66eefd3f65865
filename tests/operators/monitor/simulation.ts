// Simulated votes, thumbs and outputs, fed straight to the product's monitor. The drift benchmark uses it too.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Clock } from '../../../lib/clock.ts';
import { StateStore } from '../../../lib/state/state-store.ts';
import { normal, type Random, seededRandom } from '../../../lib/statistics/random.ts';
import { Monitor } from '../../../operators/monitor/monitor.ts';
import type { Context } from '../../../operators/operator.ts';
import type { Settings } from '../../../schemas/config/index.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import type { Opinion, Vote } from '../../../schemas/evidence.ts';
import type { MeasuredRow, MetricId, Side } from '../../../schemas/rows.ts';
import type { AlertKind, Incident } from '../../../schemas/summary/alerts.ts';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const START = Date.UTC(2027, 0, 4);
export const SEGMENTS = ['low', 'mid', 'high'];

const NONE = new Map<never, never>();
const NO_VALUES = new Float64Array(0);
const silent = (): void => {};

// Billions of normal draws would cost more than the monitors do, so they come from a table.
const tableRandom = seededRandom(0);
const NORMALS = Float64Array.from({ length: 2 ** 16 }, () => normal(tableRandom));
const draw = (random: Random): number => NORMALS[(random() * NORMALS.length) | 0];

/** A metric with correlation sin(π(p − ½)) to what people feel agrees with them with probability p. */
function loadingFor(agreement: number): [signal: number, noise: number] {
  const angle = Math.PI * (agreement - 0.5);
  return [Math.sin(angle), Math.cos(angle)];
}

function spreadOf(loading: number[], felt: number, shared: number, random: Random): number {
  return loading[0] * felt + loading[1] * Math.SQRT1_2 * (shared + draw(random));
}

function madeUp(count: number): MetricId[] {
  return Array.from({ length: count }, (_, m) => {
    return { name: `m${m}`, version: '1', family: `f${m % 5}`, usesReference: false };
  });
}

export function side(fields: Partial<Side> = {}): Side {
  return {
    system: 'v1',
    isReference: false,
    quality: Number.NaN,
    scores: NONE,
    ratings: NONE,
    values: NO_VALUES,
    ...fields,
  };
}

export interface World {
  /** The agreement of each user score, of the built-in metrics (one figure, or one each) and of the scorer. */
  scores?: Record<string, number>;
  builtIn?: number | number[];
  scorer?: number;
  /** Like votes per request. */
  alike?: number;
  /** Only this segment's votes follow `scores`; the others' stay at 65%. */
  only?: string;
  /** Milliseconds between requests; without it, nothing has a time. */
  every?: number;
}

export interface Setup {
  seed?: number;
  /** How many made-up built-in metrics there are, unless `metrics` names real ones. */
  builtIn?: number;
  metrics?: readonly MetricId[];
  settings?: Settings;
  replay?: boolean;
  /** Where to keep the state, which `save` and `restart` need. */
  folder?: string;
}

export class Simulation {
  readonly random: Random;
  readonly context: Context;
  /** What the `state` topic holds. */
  readonly changelog = new Map<string, string | null>();
  store: StateStore;
  monitor: Monitor;
  clock: Clock;
  readonly #folder: string | undefined;
  /** The records' time, and the wall clock. */
  time = START;
  wall = START;
  joined = 0;
  #requests = 0;

  constructor({
    seed = 1,
    builtIn = 0,
    metrics = madeUp(builtIn),
    settings = {},
    replay = true,
    folder,
  }: Setup = {}) {
    this.random = seededRandom(seed);

    const log = { info: silent, warn: silent, error: silent };
    this.context = { config: parseConfig(settings), metrics, replay, now: () => this.wall, log };
    this.#folder = folder;
    this.#newStore();
    this.#open(this.context);
  }

  incidents(kind?: AlertKind): Incident[] {
    return this.monitor.incidents().filter((incident) => !kind || incident.kind === kind);
  }

  /** Ends a batch, as the task does. */
  save(): void {
    this.store.database.transact(() => {
      for (const { key, value } of this.store.flush().state ?? []) this.changelog.set(key, value);
    });
  }

  restart({ loseStore = false, context = this.context } = {}): void {
    this.save();
    this.store.discard();
    if (loseStore) {
      this.#newStore();
      this.store.restore({ state: [...this.changelog].map(([key, value]) => ({ key, value })) });
    }
    this.#open(context);
  }

  /** False if no such incident is open. */
  accept(incident: string, reason: string): boolean {
    const command = { type: 'accept', incident, reason } as const;
    if (!this.monitor.recognises(command)) return false;
    this.monitor.handle(command);
    return true;
  }

  finish(): void {
    this.monitor.handle({ type: 'end' });
  }

  refitted(analysis, time: number): void {
    this.monitor.handle({ type: 'refit', analysis, segments: null, atVote: this.joined, time });
  }

  /** Sends an event that has this time, as join does. */
  send(event, time: number): void {
    const { clock } = this;
    if (clock.observe({ time, stamped: false }))
      this.monitor.handle({ type: 'watermark', time: clock.watermark, lateness: clock.lateness });
    if (event.type === 'vote') this.monitor.addVote(event, event.segments);
    else this.monitor.handle(event);
  }

  #newStore(): void {
    const path = this.#folder ? join(mkdtempSync(join(this.#folder, 'store-')), 'store.mdb') : null;
    this.store = new StateStore(path, { durable: path !== null, changelogs: ['state'] });
  }

  #open(context: Context): void {
    this.clock = new Clock(context, this.store);
    this.monitor = new Monitor({ ...context, state: this.store });
  }

  /** A vote on a new request, with nothing measured but what `fields` says. */
  blankVote(fields: Partial<Vote> = {}): Vote {
    const id = `c${++this.#requests}`;
    const blank = () => side({ values: new Float64Array(this.context.metrics.length).fill(Number.NaN) });
    return {
      id,
      request: id,
      about: [id],
      time: 0,
      a: fields.a ?? blank(),
      b: fields.b ?? blank(),
      tags: NONE,
      verdicts: NONE,
      prediction: Number.NaN,
      choice: 'a',
      fromRatings: false,
      targeted: false,
      ...fields,
    };
  }

  /** A vote for `a`, on a pair that the score `judge` puts `lead` apart. */
  judged(lead: number, fields: Partial<Vote> = {}): Vote {
    const vote = this.blankVote(fields);
    vote.a.scores = new Map([['judge', lead]]);
    vote.b.scores = new Map([['judge', 0]]);
    return vote;
  }

  cast(vote: Vote, segment?: string, previous: Vote | null = null): void {
    const segments = segment ? ['all', segment] : ['all'];
    if (!previous) this.joined++;
    this.send({ type: 'vote', vote, previous, segments, atVote: this.joined }, vote.time);
  }

  /** Metrics share half of their noise, so that they are correlated beyond what people see. */
  votes(count: number, world: World = {}): void {
    const { scores = { judge: 0.65 }, builtIn = 0.6, scorer = Number.NaN, alike = 1, only, every } = world;
    const { random } = this;
    const loadings = this.context.metrics.map((_, m) =>
      loadingFor(Array.isArray(builtIn) ? builtIn[m] : builtIn),
    );
    const judges = Object.entries(scores).map(([name, agreement]) => ({
      name,
      loading: loadingFor(agreement),
    }));
    const [usual, ofScorer] = [loadingFor(0.65), loadingFor(scorer)];
    // The monitor keeps nothing of a vote, so one object serves for all.
    const [values, judged] = [new Float64Array(loadings.length), new Map<string, number>()];
    const b = side({
      values: new Float64Array(loadings.length),
      scores: new Map(judges.map(({ name }) => [name, 0])),
    });
    const vote = this.blankVote({ a: side({ values, scores: judged }), b });
    for (let cast = 0; cast < count; cast += alike) {
      const [felt, shared] = [draw(random), draw(random)];

      const segment = SEGMENTS[Math.floor(random() * 3)];
      for (let m = 0; m < loadings.length; m++) values[m] = spreadOf(loadings[m], felt, shared, random);
      for (const { name, loading } of judges)
        judged.set(name, spreadOf(only && only !== segment ? usual : loading, felt, shared, random));
      vote.prediction = 0.5 + spreadOf(ofScorer, felt, shared, random) / 20;
      vote.choice = felt > 0 ? 'a' : 'b';
      vote.request = `c${++this.#requests}`;
      vote.about = [vote.request];
      vote.time = every ? this.pass(every) : 0;
      for (let rater = 0; rater < alike; rater++) {
        vote.id = alike > 1 ? `${vote.request}/${rater}` : vote.request;
        this.cast(vote, segment);
      }
    }
  }

  /** The judge agrees 80% of the time on pairs that it puts far apart, and 53% on close ones. */
  mixedVotes(count: number, easyShare: number): void {
    for (let i = 0; i < count; i++) {
      const easy = this.random() < easyShare;
      const spread = easy ? 0.3 + 0.4 * this.random() : 0.1 * this.random();
      this.cast(this.judged(this.random() < (easy ? 0.8 : 0.53) ? spread : -spread));
    }
  }

  /** Feeds the world until an incident opens. Gives the votes that it took, or Infinity after `limit`. */
  delay(limit: number, feed: (votes: number, done: number) => void): number {
    const [from, known] = [this.joined, this.incidents().length];
    while (this.joined - from < limit) {
      feed(100, this.joined - from);
      const incident = this.incidents()[known];
      if (incident) return incident.atVote - from;
    }
    return Number.POSITIVE_INFINITY;
  }

  /** Moves both clocks on. */
  pass(milliseconds: number): number {
    this.wall += milliseconds;
    this.time += milliseconds;
    return this.time;
  }

  output(text: Partial<Side> = {}, fields: Partial<MeasuredRow> = {}): MeasuredRow {
    const id = `o${++this.#requests}`;
    const row: MeasuredRow = {
      kind: 'output',
      id,
      request: id,
      hash: '',
      origin: 'simulation',
      line: 0,
      sequence: 0,
      time: this.time,
      stamped: false,
      rater: null,
      choice: null,
      thumb: null,
      verdicts: NONE,
      targeted: false,
      tags: NONE,
      outputs: [],
      a: side({ values: new Float64Array(this.context.metrics.length), ...text }),
      b: null,
      probabilityA: Number.NaN,
      reasons: [],
      model: null,
      language: 'en',
      rivalHash: '',
      ...fields,
    };
    this.send({ type: 'record', row }, row.time);
    return row;
  }

  /** A day of 20,000 thumbs, 85% of them up. `judge` scores a tenth of the texts, with this AUC. */
  dayOfThumbs(auc: 0.7 | 0.55, count = 20_000): void {
    const { random } = this;
    // Two unit normals this far apart have that AUC: √2 times its normal quantile.
    const gap = { 0.7: 0.7416, 0.55: 0.1777 }[auc];
    const values = new Float64Array(this.context.metrics.length);
    for (let i = 0; i < count; i++) {
      const [up, shared] = [Number(random() < 0.85), draw(random)];
      const noise = (): number => Math.SQRT1_2 * (shared + draw(random));
      for (let m = 0; m < values.length; m++) values[m] = 0.35 * up + noise();
      const scores = random() < 0.1 ? new Map([['judge', gap * up + noise()]]) : NONE;
      const text = side({ values, scores, quality: 0.5 + (0.5 * up + noise()) / 10 });
      this.opine({ text, thumb: up ? 'up' : 'down', time: this.pass(DAY / 20_000) });
    }
  }

  opine(fields: Partial<Opinion> & Pick<Opinion, 'text'>): Opinion {
    const id = `o${++this.#requests}`;
    const opinion = {
      id,
      about: id,
      request: id,
      time: 0,
      tags: NONE,
      thumb: null,
      rating: Number.NaN,
      ...fields,
    };
    this.send({ type: 'opinion', opinion, previous: null }, opinion.time);
    return opinion;
  }
}
