// npm run bench:serve -- [throughput] [latency] [overload] [memory] [--option value]...
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { fetchJars, startBroker } from '../services/kafka-broker.ts';
import { killServers, until } from '../services/server.ts';
import { dataSet } from '../support/needs.ts';
import { openRig, quantile, traffic } from './serve-rig.ts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runtimes: { type: 'string', default: 'embedded,kafka' },
    // throughput: the profile, and the records of openai.jsonl to use.
    profile: { type: 'string', default: 'standard' },
    comparisons: { type: 'string', default: '1500' },
    // latency and overload: the records that measure the sustainable rate, and how long the load lasts.
    warmup: { type: 'string', default: '15000' },
    seconds: { type: 'string', default: '20' },
    // memory, on the first runtime: it stops at either.
    records: { type: 'string', default: '1000000' },
    minutes: { type: 'string', default: '15' },
  },
});
const parts = positionals.length > 0 ? positionals : ['throughput', 'latency', 'overload', 'memory'];
const round = (value: number): string => Math.round(value).toLocaleString('en');

async function throughput(runtimes) {
  const file = dataSet('openai.jsonl');
  const count = Number(options.comparisons);
  const lines = existsSync(file)
    ? readFileSync(file, 'utf8').trim().split('\n').slice(0, count)
    : traffic()(count);
  const input = existsSync(file) ? 'openai.jsonl' : 'simulated traffic';
  console.log(`Throughput, ${options.profile}: ${lines.length} records of ${input}`);
  const rates = [];
  for (const brokers of runtimes) {
    const rig = await openRig(brokers, { profile: options.profile });
    rates.push(await rig.rate(lines));
    console.log(`  ${rig.name}: ${rates.at(-1).toFixed(1)} records/s`);
    await rig.close();
  }
  if (rates.length === 2) console.log(`  kafka keeps ${round((100 * rates[1]) / rates[0])}% (target: 85%)`);
}

/** Calls `offer` on a fixed schedule, whether or not earlier calls have ended. Returns how to stop `watch`. */
async function load(rate, offer, watch) {
  const start = performance.now();
  const offers = [];
  let running = true;
  const watching = (async () => {
    while (running) await Promise.all([watch(), pause(100)]);
  })();
  for (let due = 0, sent = 0; due < 1000 * Number(options.seconds); due += 50) {
    await pause(Math.max(0, start + due - performance.now()));
    const count = Math.round((rate * (due + 50)) / 1000) - sent;
    sent += count;
    if (count > 0) offers.push(offer(count, start + due));
  }
  await Promise.all(offers);
  return () => {
    running = false;
    return watching;
  };
}

/** Kafka: until the score is read from `scored-json`. Embedded: until a scrape shows it stored, which is later. */
async function latency(rig, next, rate, brokers) {
  const before = (await rig.scrape()).stored;
  const dues = [];
  const dueOf = new Map();
  const delays = [];
  const scrapes = [];
  const consume = ['-C', '-t', `${rig.prefix}.scored-json`, '-o', 'end', '-f', '%k\n'];
  const reader = brokers && spawn('kcat', ['-qu', '-b', brokers, ...consume]);
  if (reader) {
    createInterface(reader.stdout).on(
      'line',
      (id) => dueOf.has(id) && delays.push(performance.now() - dueOf.get(id)),
    );
    await pause(2000);
  }
  const offer = (count, due) => {
    const lines = next(count);
    for (const line of lines) {
      dues.push(due);
      if (reader && !line.includes('"about":')) dueOf.set(line.match(/"id":"(.*?)"/)[1], due);
    }
    return rig.send(lines);
  };
  const stop = await load(rate / 2, offer, async () => {
    const wasRefitting = rig.isRefitting();
    const { ms, stored } = await rig.scrape();
    if (wasRefitting) scrapes.push(ms);
    // Ten scrapes a second take a third of the main thread, and only the embedded clock needs them.
    if (reader) await pause(400);
    while (!reader && delays.length < stored - before) delays.push(performance.now() - dues[delays.length]);
  });
  await until(() => delays.length >= (reader ? dueOf.size : dues.length));
  await stop();
  reader?.kill();
  await rig.stored(before + dues.length);
  const spread = (values) => [0.5, 0.99, 1].map((q) => round(quantile(values, q))).join(' / ');
  console.log('  at half of that, in ms, p50 / p99 / slowest:');
  console.log(`    input to score: ${spread(delays)} (target for p99: 1,000)`);
  console.log(`    ${scrapes.length} scrapes during refits: ${spread(scrapes)} (target: 100)`);
}

async function overload(rig, next, rate) {
  const tally = { taken: 0, refused: 0, unsent: 0 };
  const samples = [];
  let open = 0;
  const offer = async (count) => {
    // The client is on the same cores, and may itself fall behind.
    const outcome = open++ >= 32 ? 'unsent' : (await rig.offer(next(count))) ? 'taken' : 'refused';
    tally[outcome] += count;
    open--;
  };
  const watch = async () => {
    samples.push({ ...rig.memory(), ...(await rig.scrape()) });
    await pause(900);
  };
  await (await load(10 * rate, offer, watch))();
  const peak = (some, field) => round(Math.max(...some.map((sample) => sample[field])));
  const halves = [samples.slice(0, samples.length >> 1), samples.slice(samples.length >> 1)];
  const [taken, refused, unsent] = Object.values(tally).map(round);
  console.log(`  at ten times that: ${taken} taken, ${refused} refused with 429, ${unsent} left unsent`);
  console.log(`    lag up to ${peak(samples, 'lag')}`);
  console.log(
    `    peak resident MB in each half: ${halves.map((half) => peak(half, 'resident')).join(', ')}`,
  );
}

async function underLoad(runtimes) {
  for (const brokers of runtimes) {
    const rig = await openRig(brokers, { 'kafka.jsonScores': true });
    const next = traffic();
    await rig.rate(next(1000));
    const rate = await rig.rate(next(Number(options.warmup)), 1000);
    console.log(`Load, fast, ${rig.name}: sustains ${round(rate)} simulated records/s`);
    if (parts.includes('latency')) await latency(rig, next, rate, brokers);
    if (parts.includes('overload')) await overload(rig, next, rate);
    await rig.close();
  }
}

async function memory(brokers) {
  const rig = await openRig(brokers);
  const next = traffic();
  const total = Number(options.records);
  const start = performance.now();
  const printRow = (cells) => console.log(cells.map((cell) => cell.padStart(11)).join(''));
  console.log(`Memory, fast, ${rig.name}: peak MB in each tenth (target: flat, and under 1,000)`);
  printRow(['records', 'seconds', 'resident', 'unmapped', 'refit', 'together']);
  let peaks = rig.memory();
  const sampler = setInterval(() => {
    for (const [field, value] of Object.entries(rig.memory())) peaks[field] = Math.max(peaks[field], value);
  }, 200);
  const inTime = () => performance.now() - start < 60_000 * Number(options.minutes);
  let sent = 0;
  for (let tenth = 1; sent < total && inTime(); tenth++) {
    for (; sent < (tenth * total) / 10 && inTime(); sent += 500) await rig.send(next(500));
    await rig.stored(sent);
    printRow([sent, (performance.now() - start) / 1000, ...Object.values(peaks)].map(round));
    peaks = rig.memory();
  }
  if (sent < total) console.log('  Stopped early: raise --minutes to reach --records.');
  clearInterval(sampler);
  await rig.close();
}

const names = options.runtimes.split(',');
const needsBroker =
  names.includes('kafka') && (names[0] === 'kafka' || parts.some((part) => part !== 'memory'));
const own =
  needsBroker && !process.env.KAFKA_BROKERS ? await fetchJars().then(() => startBroker()) : undefined;
const runtimes = names.map((name) =>
  name === 'kafka' ? (own?.address ?? process.env.KAFKA_BROKERS) : undefined,
);
try {
  if (parts.includes('throughput')) await throughput(runtimes);
  if (parts.includes('latency') || parts.includes('overload')) await underLoad(runtimes);
  if (parts.includes('memory')) await memory(runtimes[0]);
} finally {
  await killServers();
  await own?.remove();
}
