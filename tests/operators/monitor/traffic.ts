// Simulated production traffic: unequal customers, cycles, bursts, rater turnover, new system names, late feedback
// and a slow day effect that no field records. Its draws do not depend on what the monitor does.

import { normal } from '../../../lib/statistics/random.ts';
import type { Vote } from '../../../schemas/evidence.ts';
import { DAY, HOUR, type Simulation, START, side } from './simulation.ts';

const CUSTOMERS = 30;
/** The third largest customer has a tenth of the traffic, and the smallest under a hundredth. */
export const TENTH = 'customer-3';
const SIZES = Array.from({ length: CUSTOMERS }, (_, c) => (c === 2 ? 0.41 : 1 / (c + 1)));
const RATERS = 20;

/** A text's metrics, and the kind of its source. */
export interface Text {
  values: Float64Array;
  sourceKind?: string;
}

/** One request as it would be with nothing wrong. A fault changes it in place. */
export interface Request {
  customer: string;
  tags: Map<string, string>;
  system: string;
  text: Text;
  /** The judge's score of the text, from 1 to 5. */
  score: number;
  rater: string;
  /** The chances that the judge agrees with the vote, and of a thumb up. */
  agreement: number;
  up: number;
  /** The chance that the judge picks the system's text whatever the vote. */
  favour: number;
}

export interface Volume {
  /** Requests on an average day. */
  perDay?: number;
  /** The share of requests with an output record, with a vote, and with a thumb. */
  outputs?: number;
  votes?: number;
  thumbs?: number;
  texts?: readonly Text[];
}

export class Traffic {
  /** Applied to each new request. */
  fault: (request: Request) => void = () => {};
  readonly sent = { outputs: 0, votes: 0, thumbs: 0 };
  readonly #simulation: Simulation;
  readonly #volume: Required<Volume>;
  readonly #customers: { name: string; skill: number; level: number; texts: readonly Text[] }[];
  readonly #raters: { name: string; care: number }[];
  /** Feedback that is yet to come, by the hour. */
  readonly #late = new Map<number, (() => void)[]>();
  #hour = -1;
  #requests = 0;
  #hired = 0;
  #dayEffect = 0;
  #burst = { customer: 0, until: 0 };
  #cumulative: number[] = [];

  constructor(simulation: Simulation, volume: Volume = {}) {
    const blank = [{ values: new Float64Array(simulation.context.metrics.length) }];
    const { random } = simulation;
    this.#simulation = simulation;
    this.#volume = { perDay: 2000, outputs: 0, votes: 1, thumbs: 0, texts: blank, ...volume };
    const { texts } = this.#volume;
    this.#customers = SIZES.map((_, c) => {
      // Each customer has its own half of the texts, so their lengths and defects differ if the texts are sorted.
      const from = Math.floor((random() * texts.length) / 2);
      return {
        name: `customer-${c + 1}`,
        skill: c === 2 ? 0.7 : 0.645 + 0.08 * Math.sin(2.4 * c + 3),
        level: 3.6 + 0.3 * normal(random),
        texts: texts.slice(from, from + Math.ceil(texts.length / 2)),
      };
    });
    this.#raters = Array.from({ length: RATERS }, (_, r) => this.#hire(r));
  }

  get days(): number {
    return (this.#simulation.time - START) / DAY;
  }

  run(days: number): void {
    for (const end = this.days + days; this.days < end; ) this.step();
  }

  /** Sends one request, and one piece of the feedback that is due. */
  step(): void {
    const simulation = this.#simulation;
    const { random } = simulation;
    const { perDay, outputs, votes, thumbs } = this.#volume;
    const hour = Math.floor((simulation.time - START) / HOUR);
    while (this.#hour < hour) this.#nextHour();
    const total = this.#cumulative[CUSTOMERS - 1];
    const pace = (1 - 0.6 * Math.cos((2 * Math.PI * hour) / 24)) * (total / 4.07);
    simulation.pass(Math.ceil(DAY / perDay / pace));

    const drawn = random() * total;
    const customer = this.#customers[this.#cumulative.findIndex((sum) => sum >= drawn)];
    const due = hour + Math.floor(-3 * Math.log(1 - random()));
    const isNight = (due + 6) % 24 < 12;
    const rater = this.#raters[2 * Math.floor((random() * RATERS) / 2) + Number(isNight)];
    const pick = (): Text => customer.texts[Math.floor(random() * customer.texts.length)];
    const request: Request = {
      customer: customer.name,
      tags: new Map([['customer', customer.name]]),
      system: `release-${Math.floor(hour / 168) + 1}`,
      text: pick(),
      score: Math.max(
        1,
        Math.min(5, Math.round(customer.level + 0.08 * this.#dayEffect + 0.9 * normal(random))),
      ),
      rater: rater.name,
      agreement: 0.5 + (customer.skill - 0.5) * rater.care + 0.01 * this.#dayEffect,
      up: 0.8 + (customer.level - 3.6) / 8 + 0.01 * this.#dayEffect,
      favour: 0,
    };
    this.fault(request);
    const id = `r${++this.#requests}`;
    const later = this.#late.get(due) ?? [];
    this.#late.set(due, later);
    if (random() < outputs) this.#output(id, request);
    if (random() < votes) later.push(this.#vote(id, request, pick(), rater.care));
    if (random() < thumbs) later.push(this.#thumb(id, request));
    this.#late.get(hour)?.pop()?.();
  }

  /** Raters at odd places work at night, and are noisier. */
  #hire(place: number): { name: string; care: number } {
    const care = (place % 2 ? 0.7 : 1.15) + 0.1 * normal(this.#simulation.random);
    return { name: `rater-${++this.#hired}`, care };
  }

  #nextHour(): void {
    const { random } = this.#simulation;
    for (const send of this.#late.get(this.#hour) ?? []) send();
    this.#late.delete(this.#hour);
    const hour = ++this.#hour;
    if (hour % 24 === 0) this.#dayEffect = 0.8 * this.#dayEffect + 0.6 * normal(random);
    if (random() < 1 / 72) {
      const place = Math.floor(random() * RATERS);
      this.#raters[place] = this.#hire(place);
    }
    if (random() < 1 / 120) this.#burst = { customer: Math.floor(random() * CUSTOMERS), until: hour + 3 };
    const isWeekend = Math.floor(hour / 24) % 7 >= 5;
    let sum = 0;
    this.#cumulative = SIZES.map((size, c) => {
      // The customers on whom the judge does best are businesses, which rest at weekends.
      const weekly = !isWeekend || c === 2 ? 1 : this.#customers[c].skill > 0.645 ? 0.2 : 1.5;
      sum += size * weekly + (c === this.#burst.customer && hour < this.#burst.until ? 12 : 0);
      return sum;
    });
  }

  #output(id: string, { system, text, score, tags }: Request): void {
    const scores = new Map([['judge', score]]);
    this.sent.outputs++;
    this.#simulation.output(
      { system, values: text.values, scores },
      { id, request: id, tags, sourceKind: text.sourceKind },
    );
  }

  /** People lean to the text with the higher first metric. The rival is a fixed baseline. */
  #vote(id: string, request: Request, rival: Text, care: number): () => void {
    const simulation = this.#simulation;
    const { random } = simulation;
    const { system, text, tags, rater } = request;
    const isA = random() < 0.5 + 0.1 * care * (Math.sign(text.values[0] - rival.values[0]) || 0);
    const picksA = random() < request.favour || random() < request.agreement === isA;
    const vote: Partial<Vote> = {
      id,
      request: id,
      about: [id],
      tags,
      rater,
      sourceKind: text.sourceKind,
      choice: isA ? 'a' : 'b',
      a: side({
        system,
        values: text.values,
        scores: new Map([['judge', (picksA ? 1 : -1) * (0.01 + random())]]),
      }),
      b: side({ system: 'baseline', values: rival.values, scores: new Map([['judge', 0]]) }),
    };
    return () => {
      this.sent.votes++;
      vote.time = simulation.time;
      simulation.cast(simulation.blankVote(vote));
    };
  }

  #thumb(id: string, { system, text, tags, up }: Request): () => void {
    const simulation = this.#simulation;
    const thumb = simulation.random() < up ? 'up' : 'down';
    return () => {
      this.sent.thumbs++;
      const fields = { id, about: id, request: id, tags, thumb, time: simulation.time } as const;
      simulation.opine({ ...fields, text: side({ system, values: text.values }) });
    };
  }
}
