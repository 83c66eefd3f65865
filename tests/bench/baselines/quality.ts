import { groupBy } from '../../../lib/statistics/aggregates.ts';
import { studentT95 } from '../../../lib/statistics/interval.ts';
import { Rouge } from '../../../lib/text/rouge.ts';
import { Text } from '../../../lib/text/text.ts';
import { vocabularyFor } from '../../../lib/text/vocabulary.ts';
import { STAR_VARIANTS } from '../../../schemas/config/summarize.ts';
import { SEQ2SEQ_MODEL } from '../../support/baselines.ts';
import { runMethod, runOutOfFold, runSumy, trainWithout } from './runs.ts';
import { mean, printTable, subset, wordsIn } from './sets.ts';

const MEASURES = ['ROUGE-1', 'ROUGE-2', 'ROUGE-SU4'];

/** F1 in points, on stems, with the references pooled as ROUGE-1.5.5 pools them. */
function scored({ cases, texts, seconds }) {
  const vocabulary = vocabularyFor('en');
  const scores = cases.map(({ prompt }, i) => {
    const references = prompt.references.map((text) => new Text(text, vocabulary));
    const rouge = new Rouge(new Text(texts[i], vocabulary), references, { stem: true, pooled: true });
    return [rouge.n(1), rouge.n(2), rouge.su(4)].map(({ f1 }) => 100 * f1);
  });
  const means = MEASURES.map((_, m) => mean(scores.map((score) => score[m])));
  return { cases, scores, means, seconds, words: mean(texts.map(wordsIn)) };
}

/** How far one run is above another, with a 95% interval over sources. */
function margin(ours, theirs, m) {
  const scoreOf = (run, one) => run.scores[run.cases.indexOf(one)][m];
  const gaps = [...groupBy(ours.cases, ({ source }) => source).values()].map((cases) =>
    mean(cases.map((one) => scoreOf(ours, one) - scoreOf(theirs, one))),
  );
  const gap = mean(gaps);
  const error = Math.sqrt(mean(gaps.map((one) => (one - gap) ** 2)) / (gaps.length - 1));
  return `${gap.toFixed(1)} ± ${(studentT95(gaps.length - 1) * error).toFixed(1)}`;
}

function printRuns(runs) {
  const rows = [...runs].map(([name, { means, words, seconds }]) => [
    name,
    ...means.map((value) => value.toFixed(1)),
    words.toFixed(0),
    (1000 * seconds).toFixed(2),
  ]);
  printTable(['Method', ...MEASURES, 'Words', 'CPU ms per summary'], rows);
}

async function runLexical({ cases, words }, hasQueries) {
  const methods = ['lead', 'tfidf', 'query', ...(hasQueries ? ['query-ngram'] : [])];
  const runs = new Map();
  for (const method of methods)
    runs.set(method, scored(await runMethod(method, {}, cases, words, { warm: true })));
  for (const star of hasQueries ? STAR_VARIANTS : STAR_VARIANTS.slice(0, 1)) {
    runs.set(`star ${star}`, scored(await runMethod('star', { star }, cases, words, { warm: true })));
  }
  return runs;
}

async function runLearned(set) {
  const kmeans = scored(await runMethod('kmeans', {}, set.cases, set.words));
  // A source's later queries find its embeddings cached, so the time is that of a whole source.
  kmeans.seconds *= set.cases.length / new Set(set.cases.map(({ source }) => source)).size;
  return new Map([
    ['kmeans', kmeans],
    ['supervised', scored(await runOutOfFold(set))],
  ]);
}

export async function benchExtractive(set, { lexicalOnly }) {
  const hasQueries = set.cases[0].prompt.query !== null;
  console.log(`## ${set.name}: ${set.cases.length} cases, ${set.words} words\n`);
  const lexical = await runLexical(set, hasQueries);
  const ours = new Map([...lexical, ...(lexicalOnly ? [] : await runLearned(set))]);
  const peers = new Map(runSumy(set).map(([name, run]) => [name, scored(run)]));
  printRuns([...ours, ...peers]);

  const bestOf = (runs, m) => [...runs].reduce((a, b) => (b[1].means[m] > a[1].means[m] ? b : a));
  const [best, bestRun] = bestOf(ours, 0);
  for (const [m, measure] of MEASURES.entries()) {
    const [peer, peerRun] = bestOf(peers, m);
    console.log(`${measure}: ${best} against ${peer}: ${margin(bestRun, peerRun, m)}`);
  }
  const [slowest, { seconds }] = [...lexical].reduce((a, b) => (b[1].seconds > a[1].seconds ? b : a));
  const speedUp = peers.get('sumy LexRank').seconds / seconds;
  console.log(`The slowest lexical method, ${slowest}, is ${speedUp.toFixed(1)} times as fast as LexRank.`);
  if (hasQueries) {
    const [star, mb2, mb1] = [`star ${STAR_VARIANTS[0]}`, 'query', 'lead'].map((name) => ours.get(name));
    const holds = star.means[0] > mb2.means[0] && mb2.means[0] > mb1.means[0];
    console.log(
      `The paper's order ${holds ? 'holds' : 'does not hold'} on ROUGE-1: ` +
        `star − query ${margin(star, mb2, 0)}; query − lead ${margin(mb2, mb1, 0)}.`,
    );
  }
  console.log();
}

export async function benchAbstractive(set, count) {
  const cases = subset(set.cases, count);
  const settings = { model: SEQ2SEQ_MODEL, trained: await trainWithout(cases, 'ctrlsum', set) };
  console.log(`## ${set.name}: ${cases.length} cases, ${set.words} words, t5-small\n`);
  printRuns([
    ['seq2seq', scored(await runMethod('seq2seq', settings, cases, set.words))],
    ['ctrlsum', scored(await runMethod('ctrlsum', settings, cases, set.words))],
    ['query', scored(await runMethod('query', {}, cases, set.words))],
  ]);
}
