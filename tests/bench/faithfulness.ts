// How well the faithfulness metrics find the errors that people labelled in RAGTruth and SummEdits.
//   npm run bench:faithfulness [-- FOLDER]   FOLDER is another built copy of Plumbline, to compare with
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { auc } from '../../lib/statistics/auc.ts';
import { dataSet } from '../support/needs.ts';

const COUNTS = ['unsupported_numbers', 'unsupported_names'];

function records(name) {
  const lines = readFileSync(dataSet(name), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** Replaces each word of the labelled spans with one that is neither a name nor a figure. */
function withoutSpans(text, spans = []) {
  const isLabelled = (start, end) => spans.some((span) => start < span.end && end > span.start);
  return text.replace(/[\p{L}\p{N}]+/gu, (word, at) => (isLabelled(at, at + word.length) ? 'it' : word));
}

async function figuresOf(folder) {
  const { openMetrics } = await import(pathToFileURL(resolve(folder, 'dist/app/library.js')).href);
  const session = await openMetrics({ profile: 'fast' });
  const names = session.metrics.filter(({ family }) => family === 'faithfulness').map(({ name }) => name);
  const figures = new Map();
  for (const set of ['ragtruth', 'summedits']) {
    const rows = records(`${set}.jsonl`);
    const values = [];
    for (const { text, source } of rows) values.push(await session.measure({ text, source }));
    for (const name of names) {
      const kept = [...rows.keys()].filter((i) => values[i][name] !== null);
      // Counts of faults are negated, so that above 0.5 is right for every metric.
      const sign = /^unsupported|mismatches|splices/.test(name) ? -1 : 1;
      const scores = kept.map((i) => sign * values[i][name]);
      const labels = kept.map((i) => rows[i].ratings.faithful);
      figures.set(`${set}: AUC of ${name}`, auc(scores, labels).toFixed(3));
    }
  }

  // What is flagged lies in a span if the flag goes when the span does. That needs only the counts.
  const spans = new Map(records('ragtruth-spans.jsonl').map(({ id, spans }) => [id, spans]));
  const totals = COUNTS.map(() => ({ flagged: 0, inside: 0 }));
  for (const { id, text, source } of records('ragtruth.jsonl')) {
    const whole = await session.measure({ text, source });
    const rest = await session.measure({ text: withoutSpans(text, spans.get(id)), source });
    for (const [c, name] of COUNTS.entries()) {
      totals[c].flagged += whole[name];
      totals[c].inside += Math.max(0, whole[name] - rest[name]);
    }
  }
  for (const [c, { flagged, inside }] of totals.entries()) {
    const share = `${((100 * inside) / flagged).toFixed(1)}% (${inside} of ${flagged})`;
    figures.set(`ragtruth: ${COUNTS[c]} in a labelled span`, share);
  }
  return figures;
}

const ours = await figuresOf(resolve(import.meta.dirname, '../..'));
const theirs = process.argv[2] && (await figuresOf(process.argv[2]));
for (const [what, figure] of ours) console.log(`${what}: ${theirs ? `${theirs.get(what)} → ` : ''}${figure}`);
