// Faults to put into simulated production traffic, each with the incident that it should raise.
import type { Incident } from '../../../schemas/summary/alerts.ts';
import { type Setup, Simulation } from './simulation.ts';
import { type Request, TENTH, Traffic, type Volume } from './traffic.ts';

export interface Fault {
  name: string;
  /** What the delay counts, and the most to wait for. */
  unit: 'votes' | 'outputs' | 'thumbs';
  limit: number;
  before?(request: Request, random: () => number): void;
  after(request: Request, random: () => number): void;
  /** The part of the incident's slice that is not the system. */
  slice?: Record<string, string>;
}

const ONLY = { votes: 0, outputs: 0, thumbs: 0 };
/** The baseline is ten days of this many. */
const PER_DAY = 500;
const customer = { customer: TENTH };
const forTenth =
  (change: Fault['after']): Fault['after'] =>
  (request, random) => {
    if (request.customer === TENTH) change(request, random);
  };
const agreeing = (agreement: number) => (request: Request) => Object.assign(request, { agreement });
const scoring = (score: (was: number) => number) => (request: Request) =>
  Object.assign(request, { score: score(request.score) });
const worse = (request: Request): void => {
  request.agreement -= 0.1;
};
const broken = agreeing(0.45);

export const FAULTS: Fault[] = [
  { name: 'Agreement falls 10 points', unit: 'votes', limit: 10_000, after: worse },
  ...[0.5, 0.3].map(
    (to): Fault => ({
      name: `One customer in ten, 70% to ${100 * to}%`,
      unit: 'votes',
      limit: 15_000,
      before: forTenth(agreeing(0.7)),
      after: forTenth(agreeing(to)),
      slice: customer,
    }),
  ),
  {
    name: 'The judge breaks as a tag changes its value',
    unit: 'votes',
    limit: 5000,
    before: ({ tags }) => tags.set('prompt', 'v1'),
    after: (request) => broken(request).tags.set('prompt', 'v2'),
  },
  {
    name: 'The judge breaks as all raters are replaced',
    unit: 'votes',
    limit: 5000,
    after: (request) => Object.assign(broken(request), { rater: `new-${request.rater}` }),
  },
  {
    name: 'The judge favours one system',
    unit: 'votes',
    limit: 5000,
    after: (request) => Object.assign(request, { favour: 0.3 }),
  },
  {
    name: 'A rater in ten clicks at random',
    unit: 'votes',
    limit: 20_000,
    before: (request, random) =>
      random() < 0.1 && Object.assign(request, { rater: 'hasty', agreement: 0.72 }),
    after: (request, random) => random() < 0.1 && Object.assign(request, { rater: 'hasty', agreement: 0.5 }),
    slice: { rater: 'hasty' },
  },
  { name: 'The judge turns constant', unit: 'outputs', limit: 2000, after: scoring(() => 4) },
  {
    name: 'The judge passes everything',
    unit: 'outputs',
    limit: 2000,
    before: scoring((score) => Number(score > 2)),
    after: scoring(() => 1),
  },
  {
    name: 'The judge shifts by a point',
    unit: 'outputs',
    limit: 2000,
    after: scoring((score) => Math.max(1, score - 1)),
  },
  {
    name: 'The judge saturates',
    unit: 'outputs',
    limit: 2000,
    after: scoring((score) => Math.min(5, score + 2)),
  },
  {
    name: 'The judge turns constant for one customer',
    unit: 'outputs',
    limit: 5000,
    after: forTenth(scoring(() => 4)),
    slice: customer,
  },
  {
    name: 'A new system takes over, and scores a point lower',
    unit: 'outputs',
    limit: 2000,
    after: (request) => Object.assign(request, { system: 'cheaper', score: Math.max(1, request.score - 1) }),
  },
  {
    name: 'The thumb rate falls 10 points',
    unit: 'thumbs',
    limit: 10_000,
    after: (request) => Object.assign(request, { up: request.up - 0.1 }),
  },
];

export interface Outcome {
  /** Infinity if nothing was raised. */
  delay: number;
  /** What paged or warned by a while after the first. */
  incidents: Incident[];
}

export function inject(
  { unit, limit, before, after }: Fault,
  setup: Setup,
  texts?: Volume['texts'],
): Outcome {
  const simulation = new Simulation(setup);
  const traffic = new Traffic(simulation, { ...ONLY, [unit]: 1, perDay: PER_DAY, ...(texts && { texts }) });
  traffic.fault = (request) => before?.(request, simulation.random);
  traffic.run(10 + 7 * simulation.random());
  const [from, known] = [traffic.sent[unit], simulation.incidents().length];
  const raised = (): Incident[] =>
    simulation
      .incidents()
      .slice(known)
      .filter(({ severity }) => severity !== 'info');
  traffic.fault = (request) => after(request, simulation.random);
  while (raised().length === 0) {
    if (traffic.sent[unit] - from > limit) return { delay: Number.POSITIVE_INFINITY, incidents: [] };
    traffic.step();
  }
  const delay = traffic.sent[unit] - from;
  while (traffic.sent[unit] - from < 2 * delay) traffic.step();
  return { delay, incidents: raised() };
}

/** Whether the first incident names the fault's slice, and no other. */
export function isPlaced({ slice = {} }: Fault, { incidents: [first] }: Outcome): boolean {
  const { system: _, ...named } = first?.slice ?? {};
  return first !== undefined && JSON.stringify(named) === JSON.stringify(slice);
}
