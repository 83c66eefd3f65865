// Hand-built votes and opinions, for the statistics that read the retrainer's windows.
import type { Evidence, KnownPair, Opinion, Vote } from '../../schemas/evidence.ts';
import type { MetricId, Side } from '../../schemas/rows.ts';

export const METRICS: MetricId[] = ['characters', 'overlap', 'rouge_1'].map((name) => ({
  name,
  version: '1',
  family: name,
  usesReference: name === 'rouge_1',
}));

/** A text, from its system and the values of METRICS. */
export function side({
  system = null,
  characters = 20,
  overlap = Number.NaN,
  rouge = Number.NaN,
  quality = 0.5,
  scores = {},
  ratings = {},
  isReference = false,
} = {}): Side {
  return {
    system,
    isReference,
    quality,
    values: Float64Array.of(characters, overlap, rouge),
    scores: new Map(Object.entries(scores)),
    ratings: new Map(Object.entries(ratings)),
  };
}

export function pair(id, { a = {}, b = {}, tags = {}, verdicts = {}, ...rest } = {}): KnownPair {
  return {
    about: [`c${id}`],
    request: `r${id}`,
    time: 0,
    prediction: Number.NaN,
    a: side(a),
    b: side(b),
    tags: new Map(Object.entries(tags)),
    verdicts: new Map(Object.entries(verdicts)),
    ...rest,
  };
}

export function vote(id, fields = {}): Vote {
  return { id: `v${id}`, arrival: id, choice: 'a', fromRatings: false, targeted: false, ...pair(id, fields) };
}

export function opinion(id, { text = {}, ...rest } = {}): Opinion {
  const head = {
    id: `t${id}`,
    about: `o${id}`,
    side: 0,
    arrival: id,
    request: `r${id}`,
    time: 0,
    tags: new Map(),
  };
  return { ...head, text: side(text), thumb: null, rating: Number.NaN, ...rest };
}

export function evidenceOf({ votes = [], opinions = [], systems = new Map() } = {}): Evidence {
  const sides = [...votes.flatMap(({ a, b }) => [a, b]), ...opinions.map(({ text }) => text)];
  const scores = [...new Set(sides.flatMap((text) => [...text.scores.keys()]))].sort();
  return { votes, opinions, systems, scores };
}

export function times(count, make) {
  return Array.from({ length: count }, (_, i) => make(i));
}
