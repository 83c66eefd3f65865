// npm run bench:feedback [-- PART...]: the figures of docs/feedback.md and docs/findings.md.
import { coverage, saving } from './feedback/gate.ts';
import { openai, rouge, summeval } from './feedback/public-data.ts';
import { thumbs } from './feedback/thumbs.ts';

/** Each prints its table, and says whether its targets are met. */
const PARTS = { thumbs, coverage, saving, openai, summeval, rouge };

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`No part is called ${unknown}. Choose from ${Object.keys(PARTS).join(', ')}.`);

for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  if (await PARTS[name]()) continue;
  console.log(`Missed a target in ${name}.`);
  process.exitCode = 1;
}
