import { gzipSync } from 'node:zlib';
import {
  CompressionType,
  compressionRegistry,
  Field,
  List,
  RecordBatchFileWriter,
  Table,
  tableFromJSON,
  tableToIPC,
  Utf8,
  vectorFromArray,
} from 'apache-arrow';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { compressFrameSync } from 'lz4-napi';
import { describe, expect, it } from 'vitest';
import { readAnyFormat, readBody } from '../../../app/read/formats.ts';
import { catchingDamage, readRecords } from '../../../app/read/index.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { clean, cleanRows } from '../../operators/clean/cleaning.ts';
import { hashes, jsonLines, read, saved } from './reading.ts';

const config = parseConfig();
const awkward = fc.string({ unit: fc.constantFrom(...'ab ,;\t"\'\\\n{}[]é会😀'), maxLength: 12 });
const flatRecords = fc.array(
  fc.record(
    {
      id: fc.nat(),
      source: awkward.map((text) => `S${text}`),
      references: fc.array(
        awkward.map((text) => `R${text}`),
        { minLength: 1, maxLength: 2 },
      ),
      summary_a: awkward,
      summary_b: awkward,
      'a.scores.judge': fc.integer({ min: -9999, max: 9999 }).map((n) => n / 1000),
      choice: fc.constantFrom('A', 'b', 'Tie'),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1, maxLength: 6 },
);

function delimited(records, delimiter, newline) {
  const cell = (value) => {
    if (typeof value === 'number') return String(value).replace('.', delimiter === ';' ? ',' : '.');
    const text = Array.isArray(value) ? JSON.stringify(value) : value;
    return /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rows = [Object.keys(records[0]), ...records.map(Object.values)];
  return rows.map((row) => row.map(cell).join(delimiter)).join(newline);
}

function parquet(records, rowGroupSize = 4) {
  const columnData = Object.keys(records[0]).map((name) => ({ name, data: records.map((row) => row[name]) }));
  return Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize }));
}

function table(records) {
  const typeOf = (value) => {
    if (Array.isArray(value)) return new List(new Field('item', new Utf8()));
    return typeof value === 'string' ? new Utf8() : undefined;
  };
  const column = (name) =>
    vectorFromArray(
      records.map((row) => row[name]),
      typeOf(records[0][name]),
    );
  return new Table(Object.fromEntries(Object.keys(records[0]).map((name) => [name, column(name)])));
}

function feather(records) {
  compressionRegistry.set(CompressionType.LZ4_FRAME, {
    encode: (bytes) => compressFrameSync(Buffer.from(bytes)),
  });
  const options = { compressionType: CompressionType.LZ4_FRAME };
  return RecordBatchFileWriter.writeAll(table(records), options).toUint8Array(true);
}

const WRITERS = {
  'JSON Lines': jsonLines,
  'JSON Lines from Windows': (records) => `\ufeff${jsonLines(records).replaceAll('\n', '\r\n\r\n')}`,
  'a JSON array': (records) => JSON.stringify(records),
  'an indented JSON array': (records) => `\ufeff${JSON.stringify(records, null, 2)}`,
  'indented objects': (records) => records.map((record) => JSON.stringify(record, null, 2)).join('\n'),
  CSV: (records) => delimited(records, ',', '\n'),
  TSV: (records) => delimited(records, '\t', '\r'),
  'CSV from a European spreadsheet': (records) =>
    `\ufeffVotes;;\r\n\r\n${delimited(records, ';', '\r\n')}\r\n;;\r\n`,
  Parquet: parquet,
  'an Arrow stream': (records) => tableToIPC(table(records), 'stream'),
  'a Feather file with LZ4': feather,
};

it.each(Object.keys(WRITERS))('reads %s the same, gzipped or not, however it is cut', async (format) => {
  await fc.assert(
    fc.asyncProperty(
      flatRecords,
      fc.integer({ min: 1, max: 40 }),
      fc.boolean(),
      async (records, size, zip) => {
        const plain = Buffer.from(WRITERS[format](records));
        const bytes = zip ? gzipSync(plain) : plain;
        async function* chunks() {
          for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
        }
        const found = [];
        for await (const batch of readAnyFormat(chunks(), '-', false, config, () => {})) found.push(...batch);
        expect(hashes(await cleanRows(found))).toEqual(hashes(await clean(records)));
        expect(found).toHaveLength(records.length);
      },
    ),
    { numRuns: 20 },
  );
});

it.each(Object.keys(WRITERS))('notices wherever %s is cut short within a record', async (format) => {
  const records = ['é会', 'b', 'c'].map((word, id) => ({ id, source: `${word} "q"`, text: `${word},;\tq` }));
  const whole = Buffer.from(WRITERS[format](records));
  const all = hashes(await read(saved(whole)));
  for (const bytes of [whole, gzipSync(whole)]) {
    const unnoticed = [];
    for (let size = 30; size < bytes.length; size += whole.length > 500 ? 13 : 1) {
      const result = await read(saved(bytes.subarray(0, size)));
      if (result.damage.length > 0) continue;
      // A cut between two records, or before a last cell, leaves a valid file.
      expect(result.rejected).toEqual([]);
      if (hashes(result).some((hash) => !all.includes(hash))) unnoticed.push(size);
    }
    expect(unnoticed.length).toBeLessThanOrEqual(/SV/.test(format) && bytes === whole ? records.length : 0);
  }
});

const outline = ({ cleaned, rejected }) => [
  ...cleaned.map(({ line, a }) => `${line} ${a.text}`),
  ...rejected.map(({ line, code }) => `${line} ${code}`),
];

it.each([
  [
    'a.jsonl',
    'junk\n\n{"text":"x"}\n{"text":"\xff"}\n{"text":"y"}',
    ['3 x', '5 y', '1 bad-json', '4 not-utf8'],
  ],
  ['a.jsonl', '[1,2]\n{"text":"x"}\n', ['2 x', '1 not-a-record']],
  ['a.json', '[{"text":"x"},7,{"text":},{"text":"y"}]', ['1 x', '4 y', '2 not-a-record', '3 bad-json']],
  ['a.json', '[\n {"text":"x"},\n\n {"text":"y"},\n', ['2 x', '4 y', '5 bad-json']],
  ['a.json', ' [ ] ', []],
  ['a.csv', '', []],
  ['a.csv', 'id,source,text,score\n1,S,,2\nTotal,,,2\n', ['2 ', '3 not-a-record']],
  ['a.csv', 'text;score\nx;0,5\ny;1.234\n', ['2 x', '3 ambiguous']],
  [
    'a.csv',
    '\xef\xbb\xbfid,text\r\n1,"x\r\nx"\r\n2,y,y\r\n3,\xff\r\nid,text\r\n4,5" z,\r\n',
    ['2 x\nx', '7 5" z', '4 bad-row', '5 not-utf8'],
  ],
  ['a.csv', 'id,text\n1,x\n2,"y\n3,z\n', ['2 x', '3 bad-row']],
  ['a.csv', 'id, text\n1, "x, y"\n2,"Go" she said\n3,NA\n', ['2 x, y', '3 "Go" she said', '4 NA']],
  ['a.csv', 'left,right,label\nx,y,a\n', ['1 not-a-record']],
  ['a.csv', 't\0e\0x\0t\0', ['1 unreadable-input']],
  ['a.parquet', 'PAR1 and no more', ['1 unreadable-input']],
  ['a.arrow', 'ARROW1\0\0 and no more of it', ['1 unreadable-input']],
])('gives each record of %s its line, and goes on past a bad one: %j', async (name, bytes, expected) => {
  expect(outline(await read(saved(Buffer.from(bytes, 'latin1'), name)))).toEqual(expected);
});

it('reads a table that mixes kinds of record, with the lists and gaps that pandas and R write', async () => {
  const csv = `,id,text,references,about,choice,scores.judge
0,o1,,"['it\\'s', ""a 'b'""]",,NA,0.5
1,,,,"['o1', 'o2']",A,NaN
`;
  const result = await read(saved(csv));
  const plain = [
    { id: 'o1', text: '', references: ["it's", "a 'b'"], scores: { judge: 0.5 } },
    { about: ['o1', 'o2'], choice: 'a' },
  ];
  expect(hashes(result)).toEqual(hashes(await clean(plain)));
  expect(result.warnings).toEqual([expect.stringContaining('(column 1)')]);
});

it('finds the header by the mapping, and keeps a summary that is JSON as text', async () => {
  const settings = { input: { fields: { text: 'Our Answer', 'scores.judge': 'nota' } } };
  const { cleaned } = await read(saved('Export\nour answer;NOTA\n"[""x""]";4,333\n'), settings);
  expect(cleaned[0].a).toMatchObject({ text: '["x"]', scores: new Map([['judge', 4.333]]) });
});

it('reads the 64-bit ids, times and infinities of typed columns', async () => {
  const time = new Date('2027-01-04T10:00:00Z');
  const rows = [1, Number.NaN, Infinity].map((score) => ({ id: 2n ** 60n + 1n, text: 'x', time, score }));
  for (const bytes of [parquet(rows), tableToIPC(tableFromJSON(rows), 'file')]) {
    const { cleaned } = await read(saved(bytes));
    expect(cleaned).toMatchObject(
      [1, 0, 0].map((size) => ({ id: '1152921504606846977', time: +time, a: { scores: { size } } })),
    );
    expect(cleaned.map(({ dropped }) => dropped.length)).toEqual([0, 0, 1]);
  }
});

it('reads a body of lines, of one array or of one object', async () => {
  const bodies = ['{"a":1}\n\n{"a":2}', '[{"a":1},{"a":2}]', '{"a":1,\n "b":2}', ''];
  const found = await Promise.all(bodies.map((body) => readBody(Buffer.from(body), config)));
  expect(found.map((records) => records.map(({ line }) => line))).toEqual([[1, 3], [1, 2], [1], []]);
});

describe('limits', () => {
  const records = ['x', 'y'.repeat(300_000), 'z'].map((text) => ({ text }));

  it.each(['JSON Lines', 'a JSON array', 'CSV', 'Parquet', 'an Arrow stream'])(
    'rejects a large record in %s, and keeps its neighbours',
    async (format) => {
      const { cleaned, rejected } = await read(saved(WRITERS[format](records)), {
        limits: { recordBytes: 100_000 },
      });
      expect(cleaned.map(({ a }) => a.text)).toEqual(['x', 'z']);
      expect(rejected).toMatchObject([{ code: 'record-too-large' }]);
    },
  );

  it('gives up on a CSV row that does not end', async () => {
    const result = await read(saved(`text\nx\n${','.repeat(900_000)}`), { limits: { recordBytes: 50_000 } });
    expect(outline(result)).toEqual(['2 x', '3 record-too-large']);
  });

  it.each(['Parquet', 'an Arrow stream', 'a Feather file with LZ4'])(
    'refuses a large block in %s',
    async (format) => {
      const { rejected } = await read(saved(WRITERS[format](records)), { limits: { blockBytes: 100_000 } });
      expect(rejected).toMatchObject([
        { code: 'block-too-large', reason: expect.stringContaining('limits.blockBytes') },
      ]);
    },
  );

  it('stops a gzip bomb of tiny records early', async () => {
    const rows = [];
    for await (const batch of catchingDamage(
      readRecords([saved(gzipSync('{}\n'.repeat(5_000_000)))], config),
      () => {},
    ))
      rows.push(batch);
    expect(rows.flat().at(-1).fault.code).toBe('expansion-too-large');
    expect(rows.flat().length).toBeLessThan(200_000);
  });

  it('stops a gzip bomb, and keeps what came before it', async () => {
    const member = gzipSync(Buffer.alloc(10_000_000, 'x'));
    const result = await read(saved(Buffer.concat([gzipSync('{"text":"x"}\n'), ...Array(500).fill(member)])));
    expect(outline(result)).toEqual(['1 x', '2 expansion-too-large']);
    expect(result.damage).toEqual([expect.stringContaining('limits.expansion')]);
  });
});
