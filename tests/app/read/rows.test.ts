import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Binary, Table, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { strToU8, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { readBody } from '../../../app/read/formats.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { scratch } from '../../support/cli.ts';
import { jsonLines, read, saved } from './reading.ts';

const texts = ({ cleaned }) => cleaned.map(({ a }) => a.text);
const readJson = (value, settings) => read(saved(JSON.stringify(value, null, 1)), settings);

describe('rows that hold several records', () => {
  it('gives each output of a list an id of its own, and all of them one request', async () => {
    const rows = [
      {
        id: 'r',
        completions: [
          { model: 'v1', text: 'x' },
          { id: 'own', model: 'v2', text: 'y' },
        ],
      },
      { outputs: ['p', 'q'] },
    ];
    const { cleaned } = await read(saved(jsonLines(rows)));
    expect(cleaned.map(({ line, a }) => line + a.text)).toEqual(['1x', '1y', '2p', '2q']);
    expect(cleaned.slice(0, 2).map(({ id, request }) => `${id} ${request}`)).toEqual(['r:0 r', 'own r']);
    expect([cleaned[2].id === cleaned[3].id, cleaned[2].request === cleaned[3].request]).toEqual([
      false,
      true,
    ]);
  });

  it('follows input.each, and reports paths that match nothing', async () => {
    const row = { run: { doc: 'Snow fell.', tries: [{ body: 'x' }, { body: 'y' }] } };
    const fields = { source: 'run.doc', text: 'body', system: 'engine' };
    const result = await readJson(row, { input: { each: 'run.tries', fields } });
    expect(result.cleaned).toMatchObject(
      ['x', 'y'].map((text) => ({ prompt: { source: ['Snow fell.'] }, a: { text } })),
    );
    expect(result.notices).toEqual([expect.stringContaining('"engine"')]);
    expect((await readJson({ text: 'x' }, { input: { each: 'tries' } })).notices).toEqual([
      expect.stringContaining('input.each'),
    ]);
  });

  it('unwraps a lone list, even past the limit of a record, and in a body', async () => {
    const file = { version: 2, items: Array.from({ length: 50 }, (_, i) => ({ text: `Summary ${i}.` })) };
    expect((await readJson(file, { limits: { recordBytes: 100 } })).cleaned).toHaveLength(50);
    expect((await readJson(file, { limits: { recordBytes: 100, blockBytes: 500 } })).rejected).toMatchObject([
      { code: 'record-too-large' },
    ]);
    expect(await readBody(Buffer.from(JSON.stringify(file)), parseConfig())).toHaveLength(50);
  });

  it('stops a list that would multiply its source without bound', async () => {
    const { cleaned, rejected } = await readJson({
      source: 'x'.repeat(50_000),
      responses: Array(5000).fill(''),
    });
    expect([cleaned.length < 200, rejected]).toMatchObject([true, [{ code: 'record-too-large' }]]);
  });
});

describe('rows that repeat an id', () => {
  it("are other raters' votes, also in another file, unless their texts differ", async () => {
    const file = (...rows) => saved(`id,WorkerId,a,b,choice\n${rows.join('\n')}\n`);
    const { cleaned, feedback } = await read([
      file('1,u1,x,y,a', '1,u2,x,y,b'),
      file('1,u3,x,y,tie', '1,u4,x,z,a'),
    ]);
    expect(feedback.map(({ about, rater, choice }) => `${about} ${rater} ${choice}`)).toEqual([
      '1 u2 b',
      '1 u3 tie',
    ]);
    expect(cleaned.map(({ rater }) => rater)).toEqual(['u1', 'u4']);
  });

  it('are more scores, where a column holds their names', async () => {
    const csv = 'id,text,metric,value\n1,x,tone,2\n1,x,focus,3\n';
    const { cleaned, feedback, warnings } = await read(saved(csv), {
      input: { fields: { 'scores.{metric}': 'value' } },
    });
    expect([...cleaned, ...feedback].map(({ a }) => Object.fromEntries(a.scores))).toEqual([
      { tone: 2 },
      { focus: 3 },
    ]);
    expect([feedback[0].about, warnings]).toEqual([['1'], []]);
  });
});

describe('tables', () => {
  const table = 'source\ttext\nThe café’s shut.\tShut – 5 €\n';

  it('reads UTF-16 by its mark, and Windows-1252 by the setting', async () => {
    const utf16 = Buffer.from(`\ufeff${table}`, 'utf16le');
    for (const bytes of [utf16, Buffer.from(utf16).swap16()])
      expect(texts(await read(saved(bytes)))).toEqual(['Shut – 5 €']);
    const windows = saved(Buffer.from('text\nplain\nShut \x96 5 \x80\n', 'latin1'));
    expect(texts(await read(windows, { input: { encoding: 'windows-1252' } }))).toEqual([
      'plain',
      'Shut – 5 €',
    ]);
    expect(await read(windows)).toMatchObject({
      cleaned: [],
      damage: [expect.stringContaining('input.encoding')],
    });
    expect(await read(windows, { input: { encoding: 'utf-8' } })).toMatchObject({
      cleaned: [{ line: 2 }],
      rejected: [{ line: 3 }],
    });
  });

  it('takes absent trailing cells as empty, but no absent text', async () => {
    const first = await read(saved('source,text,thumb,note\nS,x,up\nS,y\nS\n'));
    expect([texts(first), first.rejected]).toMatchObject([['x', 'y'], [{ code: 'bad-row', line: 4 }]]);
    const other = await read(saved('source,text,thumb,note\nT,x,up\nT,y\nT\n'));
    expect(other.cleaned[0].id).not.toBe(first.cleaned[0].id);
  });

  it('takes no row of values for the header', async () => {
    const file = saved('left,right,won,line\nmodel_a,model_b,B,Snow fell.\n');
    expect((await read(file)).rejected[0].reason).toMatch(/left, right, won, line.*input\.fields/);
    expect(texts(await read(file, { input: { fields: { text: 'line' } } }))).toEqual(['Snow fell.']);
  });

  it("adds the columns in Hive's folder names", async () => {
    const root = scratch();
    const folder = join(root, 'model=org%2Fv2/lang=__HIVE_DEFAULT_PARTITION__/day=3');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'part-0.jsonl'), jsonLines([{ text: 'x' }, { text: 'y', model: 'own' }]));
    const { cleaned, notices } = await read(root, { input: { fields: { 'tags.day': 'day' } } });
    expect([cleaned.map(({ a, tags }) => `${a.system} ${tags.get('day')}`), notices]).toEqual([
      ['org/v2 3', 'own 3'],
      [],
    ]);
  });

  it('keeps binary ids distinct, and ignores a large unused blob', async () => {
    const columns = {
      id: [Uint8Array.of(0xff, 1), Uint8Array.of(0xfe, 1)],
      image: Array(2).fill(new Uint8Array(2000).fill(0xff)),
    };
    const columnData = [
      ...Object.entries(columns).map(([name, data]) => ({ name, data, type: 'BYTE_ARRAY' })),
      { name: 'text', data: ['x', 'y'] },
    ];
    const arrow = new Table({
      id: vectorFromArray(columns.id, new Binary()),
      image: vectorFromArray(columns.image, new Binary()),
      text: vectorFromArray(['x', 'y'], new Utf8()),
    });
    for (const bytes of [parquetWriteBuffer({ columnData }), tableToIPC(arrow)]) {
      const { cleaned } = await read(saved(Buffer.from(bytes)), { limits: { recordBytes: 1000 } });
      expect(cleaned.map(({ id }) => id)).toEqual(['ff01', 'fe01']);
    }
  });

  it('ignores an unused Parquet column of a type that cannot be decoded', async () => {
    const schema = [
      { name: 'root', num_children: 2 },
      { name: 'text', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'REQUIRED' },
      {
        name: 'odd',
        type: 'FIXED_LEN_BYTE_ARRAY',
        type_length: 12,
        converted_type: 'INTERVAL',
        repetition_type: 'REQUIRED',
      },
    ];
    const columnData = [
      { name: 'text', data: ['x'] },
      { name: 'odd', data: [new Uint8Array(12)] },
    ];
    expect(texts(await read(saved(Buffer.from(parquetWriteBuffer({ columnData, schema })))))).toEqual(['x']);
  });
});

describe('xlsx', () => {
  const cell = (address, value) =>
    typeof value === 'number'
      ? `<c r="${address}"><v>${value}</v></c>`
      : `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const rowsOf = (rows) =>
    rows
      .map(
        (row, r) =>
          `<row r="${r + 1}">${row.map((value, c) => cell('ABCD'[c] + (r + 1), value)).join('')}</row>`,
      )
      .join('');
  function workbook(...sheets) {
    const each = (write) => sheets.map((_, i) => write(i + 1)).join('');
    const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
    const files = {
      'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
      'xl/_rels/workbook.xml.rels': `<Relationships>${each((n) => `<Relationship Id="r${n}" Type="${type}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
      ...Object.fromEntries(
        sheets.map((rows, i) => [
          `xl/worksheets/sheet${i + 1}.xml`,
          `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
        ]),
      ),
    };
    return zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)])));
  }
  const votes = rowsOf([['Week 3'], ['ID', 'Summary', 'Score'], [7, 'It’s shut.', 0.5]]);

  it('reads each sheet that has a header, and names the others', async () => {
    const result = await read(saved(workbook(rowsOf([['Read me first.']]), votes)));
    expect(result.cleaned).toMatchObject([
      { id: '7', line: 3, a: { text: 'It’s shut.', scores: new Map([['score', 0.5]]) } },
    ]);
    expect(result.notices).toEqual([expect.stringContaining('"S1"')]);
  });

  it('warns of cells that are merged across rows', async () => {
    const notices = async (range) =>
      (await read(saved(workbook(`${votes}<mergeCell ref="${range}"/>`)))).notices;
    expect([await notices('A1:C1'), await notices('A3:A4')]).toEqual([
      [],
      [expect.stringContaining('merged')],
    ]);
  });

  it('refuses one that is cut short, unpacks past the limit, or has a vast empty grid', async () => {
    const code = async (bytes, limits) => (await read(saved(bytes), { limits })).rejected[0].code;
    expect(await code(workbook(votes).subarray(0, -100))).toBe('unreadable-input');
    expect(await code(workbook(' '.repeat(200_000)), { blockBytes: 100_000 })).toBe('block-too-large');
    expect(await code(workbook(`${votes}<row r="1048576">${cell('XFD1048576', 1)}</row>`))).toBe(
      'block-too-large',
    );
  });
});
