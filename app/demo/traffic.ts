// Seeded, simulated traffic: no person and no real model had a part in any text, vote or score here.
import { normal, type Random, seededRandom } from '../../lib/statistics/random.ts';
import type { Choice, Thumb } from '../../schemas/rows.ts';
import { type Draft, drawDraft, meritOf, SYSTEMS } from './drafts.ts';
import { drawStory, pick, type Story } from './stories.ts';

/**
 * - `comparison`: two texts and a vote.
 * - `output`: lone outputs, and now and then three rated outputs of one request.
 * - `feedback`: a thumb on each lone output, and a fifth of the votes arriving after their comparison.
 * - `malformed`: a rare record that the pipeline must reject.
 */
export type Shape = 'comparison' | 'output' | 'feedback' | 'malformed';

export interface TrafficOptions {
  /** Records, feedback included. May be Infinity. Default 1,000. */
  count?: number;
  /** Ids carry it, so the traffic of two seeds can be mixed. Default 1. */
  seed?: number;
  /** From this record on, the score `judge` rewards wordiness and defects. Default: never. */
  judgeFailsAt?: number;
  /** The first record's time in epoch milliseconds; null leaves times out. Default 2026-01-05. */
  start?: number | null;
  /** Milliseconds between records. Default 10,000. */
  step?: number;
  /** Default: all but `malformed`. */
  shapes?: readonly Shape[];
  /** Adds a sampled `judge@2`, a score `style` that is only noise, and a pairwise judge, `arbiter`. */
  moreJudges?: boolean;
}

export interface SimulatedText {
  text: string;
  system: string;
  scores: Record<string, number>;
}

/** A comparison, an output or feedback, ready for JSON.stringify. */
export interface SimulatedRecord extends Partial<SimulatedText> {
  id: string;
  time?: string;
  request?: string;
  title?: string;
  source?: string;
  references?: string[];
  tags?: Record<string, string>;
  a?: SimulatedText;
  b?: SimulatedText;
  about?: string;
  rater?: string;
  choice?: Choice;
  thumb?: Thumb;
  ratings?: Record<string, number>;
  verdicts?: Record<string, Choice>;
}

/** One request: a story and its reference, and the state of the world when it came in. */
interface Scene {
  random: Random;
  request: string;
  story: Story;
  reference: Draft;
  judgeHasFailed: boolean;
  moreJudges: boolean;
  withFeedback: boolean;
}

const MODELS = SYSTEMS.filter((system) => system !== 'ref');
const SITES = ['news', 'digest', 'mobile'];

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
const asScore = (value: number): number => Math.round(1000 / (1 + Math.exp(-4 * (value - 0.65)))) / 1000;
const raterOf = (random: Random): string => `simulated-${Math.floor(random() * 40)}`;
const wordiness = (draft: Draft): number => draft.text.length / 300;

function textOf({ random, judgeHasFailed, moreJudges }: Scene, draft: Draft): SimulatedText {
  const merit = meritOf(draft);
  const seen = judgeHasFailed ? 0.75 + 0.3 * wordiness(draft) - 0.35 * merit : merit;
  const scores: Record<string, number> = { judge: asScore(seen + 0.1 * normal(random)) };
  if (moreJudges) scores.style = asScore(0.65 + 0.2 * normal(random));
  return { text: draft.text, system: draft.system, scores };
}

function headOf({ random, request, story, reference }: Scene): Omit<SimulatedRecord, 'id'> {
  const { title, source } = story;
  return { request, title, source, references: [reference.text], tags: { site: pick(random, SITES) } };
}

/** Drafts by different systems, with no two texts alike. */
function rivalDrafts(
  { random, story, reference }: Scene,
  systems: readonly string[],
  count: number,
): Draft[] {
  const drafts: Draft[] = [];
  while (drafts.length < count) {
    const system = pick(random, systems);
    const draft = system === 'ref' ? reference : drawDraft(random, story, system);
    const copiesReference = draft !== reference && draft.text === reference.text;
    const isNew = drafts.every((other) => other.system !== system && other.text !== draft.text);
    if (isNew && !copiesReference) drafts.push(draft);
  }
  return drafts;
}

function comparison(scene: Scene): SimulatedRecord[] {
  const { random, request } = scene;
  const [a, b] = rivalDrafts(scene, SYSTEMS, 2);
  const record = { id: `c-${request}`, ...headOf(scene), a: textOf(scene, a), b: textOf(scene, b) };
  const gap = meritOf(a) - meritOf(b);
  const felt = gap + 0.18 * normal(random);
  const vote: Partial<SimulatedRecord> = {
    choice: Math.abs(felt) < 0.015 ? 'tie' : felt > 0 ? 'a' : 'b',
    rater: raterOf(random),
  };
  const verdicts: Partial<SimulatedRecord> = {};
  if (scene.moreJudges && random() < 0.4) {
    record.a.scores['judge@2'] = asScore(meritOf(a) + 0.06 * normal(random));
    record.b.scores['judge@2'] = asScore(meritOf(b) + 0.06 * normal(random));
    // Like many real pairwise judges, it leans towards the first position and the longer text.
    const leaning = 0.08 + 0.3 * (wordiness(a) - wordiness(b));
    verdicts.verdicts = { arbiter: gap + leaning + 0.15 * normal(random) > 0 ? 'a' : 'b' };
  }
  if (!scene.withFeedback || random() >= 0.2) return [{ ...record, ...verdicts, ...vote }];
  return [
    { ...record, ...verdicts },
    { id: `f-${request}`, about: record.id, ...vote },
  ];
}

function loneOutput(scene: Scene): SimulatedRecord[] {
  const { random, request } = scene;
  const [draft] = rivalDrafts(scene, MODELS, 1);
  const output = { id: `o-${request}`, ...headOf(scene), ...textOf(scene, draft) };
  if (!scene.withFeedback) return [output];
  const thumb = meritOf(draft) + 0.15 * normal(random) > 0.6 ? 'up' : 'down';
  return [output, { id: `f-${request}`, about: output.id, thumb, rater: raterOf(random) }];
}

function ratedOutputs(scene: Scene): SimulatedRecord[] {
  const likert = (value: number): number =>
    clamp(Math.round(1 + 4 * value + 0.7 * normal(scene.random)), 1, 5);
  const head = headOf(scene);
  return rivalDrafts(scene, MODELS, 3).map((draft, index) => ({
    id: `o-${scene.request}-${index}`,
    ...head,
    ...textOf(scene, draft),
    ratings: {
      relevance: likert(draft.relevance),
      consistency: likert(draft.consistency),
      coherence: likert(draft.coherence),
    },
  }));
}

/** A comparison that lost a side, or an output that lost its text. */
function malformed(scene: Scene): SimulatedRecord[] {
  const record = { id: `m-${scene.request}`, ...headOf(scene) };
  return [scene.random() < 0.5 ? record : { ...record, a: textOf(scene, scene.reference) }];
}

const EPISODES: { shape: Shape; weight: number; play: (scene: Scene) => SimulatedRecord[] }[] = [
  { shape: 'comparison', weight: 380, play: comparison },
  { shape: 'output', weight: 100, play: loneOutput },
  { shape: 'output', weight: 20, play: ratedOutputs },
  { shape: 'malformed', weight: 1, play: malformed },
];

/** The same options give the same records, and a longer run starts with the records of a shorter one. */
export function* simulateTraffic(options: TrafficOptions = {}): Generator<SimulatedRecord> {
  const { count = 1000, seed = 1, judgeFailsAt = Infinity, moreJudges = false } = options;
  const { start = Date.UTC(2026, 0, 5), step = 10_000 } = options;
  const { shapes = ['comparison', 'output', 'feedback'] } = options;
  const lottery = EPISODES.flatMap(({ shape, weight, play }) =>
    shapes.includes(shape) ? Array<typeof play>(weight).fill(play) : [],
  );
  if (lottery.length === 0) throw new RangeError('Feedback needs comparisons or outputs to be about.');
  const random = seededRandom(seed);
  const withFeedback = shapes.includes('feedback');
  let sent = 0;
  for (let number = 1; sent < count; number++) {
    const story = drawStory(random, number);
    const reference = drawDraft(random, story, 'ref');
    const judgeHasFailed = sent >= judgeFailsAt;
    const request = `${seed}-${number}`;
    const scene = { random, request, story, reference, judgeHasFailed, moreJudges, withFeedback };
    for (const record of pick(random, lottery)(scene).slice(0, count - sent)) {
      yield start === null ? record : { ...record, time: new Date(start + sent * step).toISOString() };
      sent++;
    }
  }
}
