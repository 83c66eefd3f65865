// npm run bench:baselines [-- PART... --cases N]
//   timing       the untrained lexical methods beside sumy, and star on a long source
//   extractive   the same tables, with kmeans and supervised
//   abstractive  seq2seq and ctrlsum, on N cases of each set
//   controls     entities and length buckets, on 2N articles
// The default is all of it. It needs sumy in $PYTHON, and the model of tests/services/export-seq2seq.sh.
import { parseArgs } from 'node:util';
import { benchControls } from './baselines/controls.ts';
import { benchAbstractive, benchExtractive } from './baselines/quality.ts';
import { benchScale } from './baselines/scale.ts';
import { loadSet } from './baselines/sets.ts';

/** sumy takes seconds over each story, and the timing part is meant to be quick. */
const TIMED_STORIES = 8;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { cases: { type: 'string', default: '10' } },
});
const cases = Number(values.cases);
const sets = ['opinosis', 'squality', 'summeval'].map(loadSet);

async function extractive(lexicalOnly) {
  benchScale();
  for (const set of sets) {
    const timed = set.cases.filter(({ source }) => set.name !== 'squality' || source < TIMED_STORIES);
    await benchExtractive(lexicalOnly ? { ...set, cases: timed } : set, { lexicalOnly });
  }
}

const PARTS = {
  timing: () => extractive(true),
  extractive: () => extractive(false),
  abstractive: async () => {
    for (const set of sets) await benchAbstractive(set, cases);
  },
  controls: () => benchControls(sets[2], 2 * cases),
};

for (const part of positionals.length > 0 ? positionals : ['extractive', 'abstractive', 'controls']) {
  if (!Object.hasOwn(PARTS, part)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  await PARTS[part]();
}
