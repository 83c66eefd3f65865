// Each interface on an input and on ten times that input, on `fast`. HTTP and Kafka are in bench:serve.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { tableFromArrays, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { simulateTraffic } from '../../../app/demo/traffic.ts';
import { readDataSet } from '../labelled-votes.ts';
import { distinctComparisons, FOLDER, varied, writeJsonLines } from './inputs.ts';
import { shown, timeProcess } from './timing.ts';

const times = (count: number, make: (i: number) => object) =>
  Array.from({ length: count }, (_, i) => make(i));

function write(name: string, content: string | Uint8Array): string {
  writeFileSync(join(FOLDER, name), content);
  return join(FOLDER, name);
}

function flat(count: number) {
  return [...distinctComparisons(count)].map(({ source, a, b }) => ({
    source,
    summary_a: a.text,
    summary_b: b.text,
  }));
}

function columns(count: number): [string, string[]][] {
  const rows = flat(count);
  return Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]);
}

function csv(count: number): string {
  const rows = flat(count);
  const line = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join();
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map(line).join('\r\n');
}

/** Outputs without votes, made from the rows of a data set in turn. */
function outputs(name: string, count: number, make: (record, i: number) => object): string {
  const records = readDataSet(name);
  return writeJsonLines(
    'in.jsonl',
    times(count, (i) => make(records[i % records.length], i)),
  );
}

const lone = ({ source, text, references, language }, i) => ({
  source: varied(source, i),
  text: varied(text, i),
  references,
  language,
});
const firstWords = (text: string, count: number) => text.split(' ').slice(0, count).join(' ');
/** Each word becomes a Chinese character: no language, but the cost of a script without spaces. */
const unspaced = (text: string) =>
  text.replace(/[a-z]+ ?/gi, (word) =>
    String.fromCharCode(0x4e00 + ([...word].reduce((sum, c) => sum * 31 + c.charCodeAt(0), 0) % 3000)),
  );

const RUNS: [string, number, (count: number) => string][] = [
  ['JSON Lines', 2000, (n) => writeJsonLines('in.jsonl', flat(n))],
  [
    'JSON Lines, gzipped',
    2000,
    (n) => write('in.jsonl.gz', gzipSync(readFileSync(writeJsonLines('in.jsonl', flat(n))))),
  ],
  ['a JSON array', 2000, (n) => write('in.json', JSON.stringify(flat(n), null, 1))],
  ['CSV', 2000, (n) => write('in.csv', csv(n))],
  [
    'Parquet',
    2000,
    (n) =>
      write(
        'in.parquet',
        new Uint8Array(
          parquetWriteBuffer({ columnData: columns(n).map(([name, data]) => ({ name, data })) }),
        ),
      ),
  ],
  [
    'Arrow IPC',
    2000,
    (n) =>
      write(
        'in.arrow',
        tableToIPC(
          tableFromArrays(
            Object.fromEntries(columns(n).map(([name, data]) => [name, vectorFromArray(data, new Utf8())])),
          ),
        ),
      ),
  ],
  [
    'tweet-sized outputs',
    10_000,
    (n) =>
      outputs('summeval.jsonl', n, ({ source, text }, i) =>
        lone({ source: firstWords(source, 40), text: firstWords(text, 10) }, i),
      ),
  ],
  [
    '100 KB sources',
    100,
    (n) =>
      outputs('squality.jsonl', n, ({ source, queries }, i) =>
        lone({ source: source.repeat(6).slice(0, 100_000), text: queries[0].references[0] }, i),
      ),
  ],
  [
    '100 sources, much repeated',
    2000,
    (n) =>
      outputs('summeval.jsonl', n, ({ source, text, references }, i) => ({
        request: `r${i}`,
        source,
        text,
        references,
      })),
  ],
  ['Spanish articles', 2000, (n) => outputs('basse-es.jsonl', n, lone)],
  [
    'a script without spaces',
    2000,
    (n) =>
      outputs('summeval.jsonl', n, ({ source, text }, i) =>
        lone({ source: unspaced(source), text: unspaced(text), language: 'zh' }, i),
      ),
  ],
  ['comparisons with votes, and refits', 10_000, (n) => writeJsonLines('in.jsonl', distinctComparisons(n))],
  [
    'simulated traffic of every shape',
    10_000,
    (n) => writeJsonLines('in.jsonl', simulateTraffic({ count: n, moreJudges: true })),
  ],
];

export async function timeInterfaces(
  plumbline: (...args: string[]) => string[],
  ours: (work: string, input: string) => string[],
) {
  const articles = (n) => outputs('summeval.jsonl', n, lone);
  const cases: [string, number, (count: number) => string[]][] = [
    ...RUNS.map(([name, count, make]) => [
      `\`run\`: ${name}`,
      count,
      (n) => plumbline('run', make(n), '--profile', 'fast', '--out', join(FOLDER, 'out')),
    ]),
    [
      '`run --baseline star`',
      1000,
      (n) =>
        plumbline(
          'run',
          articles(n),
          '--profile',
          'fast',
          '--baseline',
          'star',
          '--out',
          join(FOLDER, 'out'),
        ),
    ],
    [
      '`summarize --method star`',
      1000,
      (n) => plumbline('summarize', articles(n), '--method', 'star', '--words', '60'),
    ],
    ['the library: `computeMetrics`', 1000, (n) => ours('library', articles(n))],
  ];
  console.log('\n| Interface and input | Records | Time, memory | Ten times as many |\n|---|---|---|---|');
  for (const [name, count, command] of cases) {
    const [small, large] = [await timeProcess(command(count)), await timeProcess(command(10 * count))];
    console.log(`| ${name} | ${count.toLocaleString('en')} | ${shown(small)} | ${shown(large)} |`);
  }
}
