// npm run bench:feedback [-- PART...]: the figures of docs/accuracy.md.
import { thumbs } from './drift/thumbs.ts';
import { coverage, saving } from './feedback/gate.ts';
import { looks, votes } from './feedback/looks.ts';
import { openai, rouge, summeval } from './feedback/public-data.ts';

/** Each prints its table, and returns false if it sees that a target is missed. */
const PARTS = { thumbs: () => thumbs(20), looks, votes, coverage, saving, openai, summeval, rouge };

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`No part is called ${unknown}. Choose from ${Object.keys(PARTS).join(', ')}.`);

for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  if ((await PARTS[name]()) !== false) continue;
  console.log(`Missed a target in ${name}.`);
  process.exitCode = 1;
}
