// npm run starter [-- PROFILE...]: rebuilds the shipped starter models. Run it after changing a metric.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { type Measurer, openMeasurer } from '../../metrics/measurer.ts';
import type { Example } from '../fit/training-set.ts';
import { buildStarter, type DataSetRecord, measureRecord, withoutPrompt } from './recipe.ts';

async function decisiveVotes(records: readonly DataSetRecord[], measurer: Measurer): Promise<Example[]> {
  const votes: Example[] = [];
  for (const record of records) {
    if (!('choice' in record) || record.choice === 'tie') continue;
    const [a, b] = await measureRecord(record, measurer);
    votes.push({ request: record.request, a, b, choice: record.choice, targeted: false });
  }
  return votes;
}

const lines = readFileSync(join(process.env.DATA_SETS ?? '../shared/data', 'openai.jsonl'), 'utf8').split(
  '\n',
);
const records: DataSetRecord[] = lines.filter(Boolean).map((line) => JSON.parse(line));

for (const profile of process.argv.length > 2 ? process.argv.slice(2) : ['fast', 'standard']) {
  const measurer = await openMeasurer(parseConfig({ profile }));
  const votes = await decisiveVotes(records, measurer);
  const sourceless = await decisiveVotes(records.map(withoutPrompt), measurer);
  await measurer.close();
  const starter = buildStarter({ votes, sourceless }, measurer.metrics, Date.now());
  const bytes = gzipSync(JSON.stringify(starter), { level: 9 });
  writeFileSync(`lib/preference-model/starter/${profile}.json.gz`, bytes);
  console.log(
    `${profile}: model ${starter.status.id}, ${starter.columns.length} metrics, ${bytes.length} bytes`,
  );
}
