import type { Context, Operator, Topic } from '../operators/operator.ts';

export type OperatorName = 'clean' | 'featurize' | 'pair' | 'score' | 'retrain';

export interface Node {
  reads: readonly Topic[];
  writes: readonly Topic[];
  /** A compacted topic that every copy of the operator reads whole. */
  follows?: Topic;
  /** Several calls to `process` may be under way at once. */
  concurrent?: boolean;
  /** `store` is the folder for durable state. Imports are lazy, so a process loads only what it runs. */
  open(context: Context, store: string): Promise<Operator>;
}

/** The pipeline, upstream first. Both runtimes, the topic list and the docs' diagram are made from it. */
export const TOPOLOGY = {
  clean: {
    reads: ['records'],
    writes: ['cleaned', 'feedback', 'rejected'],
    open: async (context: Context) => (await import('../operators/clean/clean.ts')).openClean(context),
  },
  featurize: {
    reads: ['cleaned'],
    writes: ['featurized', 'rejected'],
    concurrent: true,
    open: async (context: Context) =>
      (await import('../operators/featurize/featurize.ts')).openFeaturize(context),
  },
  pair: {
    reads: ['featurized'],
    writes: ['paired'],
    open: async (context: Context) => (await import('../operators/pair/pair.ts')).openPair(context),
  },
  score: {
    reads: ['paired'],
    follows: 'models',
    writes: ['scored'],
    open: async (context: Context) => (await import('../operators/score/score.ts')).openScore(context),
  },
  retrain: {
    reads: ['scored', 'feedback', 'rejected'],
    writes: ['models', 'state', 'alerts', 'rejected'],
    open: async (context: Context, store: string) =>
      (await import('../operators/retrain/retrain.ts')).openRetrain(context, store),
  },
} as const satisfies Record<OperatorName, Node>;

export const OPERATOR_NAMES = Object.keys(TOPOLOGY) as OperatorName[];
