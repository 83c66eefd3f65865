// Holds our metrics against the tools that define them, and exits 1 if one is out of bounds.
//   npm run bench:fidelity [-- overlap perl syllables vectors int8]   all parts, or those named
//   npm run bench:fidelity -- expected                                rewrites the values that `npm test` reads
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bleu, rouge } from '../../app/library.ts';
import { cosine } from '../../lib/neural/embedding.ts';
import { openEncoder } from '../../lib/neural/encoder.ts';
import { Text } from '../../lib/text/text.ts';
import { vocabularyFor } from '../../lib/text/vocabulary.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { distancesFromPerl } from '../lib/text/rouge-perl.ts';
import { awkwardCases, SENTENCES } from '../lib/text/samples.ts';
import { dataSet } from '../support/needs.ts';

const KINDS = ['rouge_1', 'rouge_2', 'rouge_4', 'rouge_l', 'rouge_lsum'] as const;

function peer(request) {
  const script = join(import.meta.dirname, 'fidelity.py');
  const options = { input: JSON.stringify(request), maxBuffer: 2 ** 30 };
  return JSON.parse(execFileSync(process.env.PYTHON ?? 'python3', [script], options).toString());
}

function records(name) {
  const lines = readFileSync(dataSet(name), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

function report(what, value, target = undefined) {
  const met =
    target === undefined || (target.most === undefined ? value >= target.least : value <= target.most);
  const bound = target?.most === undefined ? `≥ ${target?.least}` : `≤ ${target.most}`;
  console.log(
    `${what}: ${Number(value.toPrecision(7))}${target ? ` (${bound}: ${met ? 'met' : 'MISSED'})` : ''}`,
  );
  if (!met) process.exitCode = 1;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const largest = (values) => values.reduce((most, value) => Math.max(most, value));

function rougeDistances(cases, theirs, stem) {
  return cases.flatMap(({ text, references }, i) =>
    Object.entries(rouge(text, references, { kinds: KINDS, stem })).flatMap(([kind, score]) =>
      [score.precision, score.recall, score.f1].map((value, part) => Math.abs(value - theirs[i][kind][part])),
    ),
  );
}

function overlap() {
  const summeval = records('summeval.jsonl')
    .map(({ text, references }) => ({ text, references }))
    .filter(({ text, references }) => /^\p{ASCII}*$/u.test(text + references.join('')));
  const byLine = (text) => text.replaceAll(' . ', ' .\n');
  const sets = {
    "SummEval's ASCII rows": summeval,
    'the same, a sentence per line': summeval.map((row) => ({
      text: byLine(row.text),
      references: row.references.map(byLine),
    })),
    'generated awkward texts': awkwardCases(3000),
  };
  for (const [name, cases] of Object.entries(sets)) {
    const theirs = peer({ task: 'overlap', cases, stem: false });
    const bleus = cases.map(({ text, references }, i) => Math.abs(bleu(text, references) - theirs[i].bleu));
    console.log(`${name} (${cases.length})`);
    report('  ROUGE, largest distance from rouge-score', largest(rougeDistances(cases, theirs, false)), {
      most: 1e-9,
    });
    report('  BLEU, largest distance from sacreBLEU', largest(bleus), { most: 1e-9 });
  }
  const stemmed = rougeDistances(summeval, peer({ task: 'overlap', cases: summeval, stem: true }), true);
  report(
    'Stemmed ROUGE on SummEval, share equal to rouge-score',
    mean(stemmed.map((d) => Number(d <= 1e-9))),
  );
  report('Stemmed ROUGE on SummEval, mean distance', mean(stemmed));
}

function perl() {
  for (const [kind, distance] of Object.entries(distancesFromPerl())) {
    report(`Pooled ${kind}, largest distance from ROUGE-1.5.5`, distance, { most: 0.005 });
  }
}

function distinctTexts() {
  return [...new Set(records('openai.jsonl').flatMap(({ source, a, b }) => [source, a.text, b.text]))];
}

function syllables() {
  const vocabulary = vocabularyFor('en');
  const running = distinctTexts().flatMap((text) => [...new Text(text, vocabulary).words]);
  const words = [...new Set(running)];
  const counts = peer({ task: 'syllables', words: words.map((word) => vocabulary.spell(word)) });
  const dictionary = new Map(words.map((word, i) => [word, counts[i]]));
  const known = running.filter((word) => dictionary.get(word).length > 0);
  const share = (matches) =>
    mean(known.map((word) => Number(matches(dictionary.get(word), vocabulary.syllables(word)))));
  console.log(`Syllables: the CMU dictionary has ${known.length} of ${running.length} running words`);
  report(
    '  share equal to its first pronunciation',
    share((ways, ours) => ways[0] === ours),
    { least: 0.95 },
  );
  report(
    '  share equal to any',
    share((ways, ours) => ways.includes(ours)),
  );
}

async function withEncoder(precision, use) {
  const encoder = await openEncoder(parseConfig({ encoder: { precision } }));
  const result = await use(async (text) => (await encoder.embed(text)).whole);
  await encoder.close();
  return result;
}

async function vectors() {
  const texts = [...SENTENCES, ...distinctTexts().filter((_, i) => i % 25 === 0)];
  const theirs = peer({ task: 'embed', texts });
  const cosines = await withEncoder('fp32', (embed) =>
    Promise.all(texts.map(async (text, i) => cosine(await embed(text), theirs[i]))),
  );
  const least = cosines.reduce((a, b) => Math.min(a, b));
  report(`fp32 vectors of ${cosines.length} texts, least cosine to sentence-transformers`, least, {
    least: 0.9999,
  });
}

async function int8() {
  const rows = records('openai.jsonl').sort((x, y) => x.request.localeCompare(y.request));
  const sourceCosines = async (embed) => {
    const values = [];
    for (const { source, a, b } of rows) {
      for (const { text } of [a, b]) values.push(cosine(await embed(source), await embed(text)));
    }
    return values;
  };
  const exact = await withEncoder('fp32', sourceCosines);
  const errors = (await withEncoder('int8', sourceCosines)).map((value, i) => value - exact[i]);
  console.log(`source_cosine of ${errors.length} summaries, int8 against fp32`);
  report('  mean distance', mean(errors.map(Math.abs)), { most: 0.01 });
  report('  mean difference', mean(errors));
  report('  largest distance', largest(errors.map(Math.abs)));
}

function expected() {
  const values = {
    overlap: peer({ task: 'overlap', cases: awkwardCases(120), stem: false }),
    vectors: peer({ task: 'embed', texts: SENTENCES }).map((vector) =>
      vector.map((x) => Number(x.toFixed(6))),
    ),
  };
  writeFileSync(join(import.meta.dirname, '../lib/text/expected.json'), `${JSON.stringify(values)}\n`);
}

const parts = { overlap, perl, syllables, vectors, int8 };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
  const part = { ...parts, expected }[name];
  if (part === undefined)
    throw new Error(`${name} is not one of ${Object.keys(parts).join(', ')} or expected.`);
  await part();
}
