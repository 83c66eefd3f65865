// A run is one method's summaries of some cases, and the CPU time that each took.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { groupBy } from '../../../lib/statistics/aggregates.ts';
import { trainSupervised } from '../../../lib/summarizers/learn/supervised.ts';
import { trainTagger } from '../../../lib/summarizers/learn/tagger.ts';
import { fillBudget, joinSentences } from '../../../lib/summarizers/postprocess/budget.ts';
import { readSource } from '../../../lib/summarizers/source.ts';
import { withBaseline } from '../../support/baselines.ts';
import { saveJson } from './sets.ts';

const FOLDS = 5;
const WARM_UP_SECONDS = 0.5;

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** `warm` lets the compiler finish first, as it has in a running pipeline. Nothing caches a summary. */
export function runMethod(method, settings, cases, words, { warm = false } = {}) {
  const run = async (baseline) => {
    for (let i = 0, end = cpuSeconds() + WARM_UP_SECONDS; warm && cpuSeconds() < end; i++) {
      await baseline.summarize(cases[i % cases.length].prompt, words);
    }
    const started = cpuSeconds();
    const texts = [];
    for (const { prompt } of cases) texts.push(await baseline.summarize(prompt, words));
    return { cases, texts, seconds: (cpuSeconds() - started) / cases.length };
  };
  return withBaseline(method, settings, run);
}

/** Trains on the set's sources other than those of `held`, and gives the trained file's path. */
export async function trainWithout(held, method, { cases }) {
  const others = cases.filter(({ source }) => !held.some((one) => one.source === source));
  const sources = others.map(({ prompt }) => readSource(prompt));
  return saveJson('trained.json', await (method === 'supervised' ? trainSupervised : trainTagger)(sources));
}

/** `supervised`, with each source summarized by a classifier that was trained on the other folds. */
export async function runOutOfFold(set) {
  const runs = [];
  for (const held of groupBy(set.cases, ({ source }) => source % FOLDS).values()) {
    const trained = await trainWithout(held, 'supervised', set);
    runs.push(await runMethod('supervised', { trained }, held, set.words));
  }
  return {
    cases: runs.flatMap((run) => run.cases),
    texts: runs.flatMap((run) => run.texts),
    seconds: runs.reduce((sum, run) => sum + run.seconds * run.cases.length, 0) / set.cases.length,
  };
}

/**
 * sumy ranks our sentences, and its time leaves out splitting them. Each ranking is brought to length
 * in two ways: as our methods are, and by cutting it at the budget.
 */
export function runSumy({ cases, words }) {
  const sources = [...groupBy(cases, ({ source }) => source).values()].map(([{ prompt }]) =>
    readSource(prompt),
  );
  const output = execFileSync(process.env.PYTHON ?? 'python3', [join(import.meta.dirname, 'sumy-peer.py')], {
    input: JSON.stringify(sources.map(({ sentences }) => sentences.map(({ raw }) => raw))),
    env: { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
  });
  return Object.entries(JSON.parse(output.toString())).flatMap(([name, { rankings, seconds }]) =>
    [false, true].map((inSequence) => {
      const texts = cases.map(({ source }) => {
        const { sentences, vocabulary } = sources[source];
        const ranking = rankings[source].map((s) => sentences[s]);
        const { whole, cut } = fillBudget(ranking, { words, vocabulary, inSequence });
        whole.sort((a, b) => a.sentence.index - b.sentence.index);
        return joinSentences([...whole, ...cut].map(({ text }) => text));
      });
      return [
        `sumy ${name}${inSequence ? ', cut' : ''}`,
        { cases, texts, seconds: seconds / sources.length },
      ];
    }),
  );
}
