// npm run bench:drift [-- SECTION…] [--votes 20000000] [--runs 101]
// Seeded simulations through the product's own monitor. No figure here depends on the machine's speed.
import { parseArgs } from 'node:util';

const SECTIONS = {
  'false-alarms': async () => (await import('./drift/false-alarms.ts')).falseAlarms(Number(values.votes)),
  'real-votes': async () => (await import('./drift/real-votes.ts')).realFalseAlarms(Number(values.votes)),
  production: async () => (await import('./drift/production.ts')).production(Number(values.votes) / 2),
  'production-peers': async () =>
    (await import('./drift/production-peers.ts')).productionPeers(Number(values.votes) / 2),
  faults: async () => (await import('./drift/faults.ts')).faults(Number(values.runs)),
  'real-systems': async () => (await import('./drift/real-systems.ts')).realSystems(Number(values.runs)),
  state: async () => (await import('./drift/state.ts')).state(),
  delays: async () => (await import('./drift/delays.ts')).delays(Number(values.runs)),
  mix: async () => (await import('./drift/mix.ts')).mix(Number(values.runs)),
  thumbs: async () => (await import('./drift/thumbs.ts')).thumbs(Number(values.runs)),
  importance: async () =>
    (await import('./drift/importance.ts')).importance(Math.ceil(Number(values.runs) / 5)),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { votes: { type: 'string', default: '20000000' }, runs: { type: 'string', default: '101' } },
});

for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  if (!(name in SECTIONS)) throw new Error(`The sections are ${Object.keys(SECTIONS).join(', ')}.`);
  console.log(`\n## ${name}\n`);
  await SECTIONS[name]();
}
