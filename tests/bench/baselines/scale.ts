import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { readSource } from '../../../lib/summarizers/source.ts';
import { promptOf } from '../../support/baselines.ts';
import { printTable, readSet, saveJson } from './sets.ts';

const CLI = join(import.meta.dirname, '../../../dist/app/cli.js');
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;

/** The whole command, start-up included, on one source made of news sentences, then of posts and stories. */
export function benchScale() {
  const sources = ['summeval', 'openai', 'squality'].flatMap((name) => readSet(`${name}.jsonl`));
  const sentences = sources.flatMap(({ source }) =>
    readSource(promptOf(source)).sentences.map(({ raw }) => raw),
  );
  const rows = [2000, 20_000].map((count) => {
    const source = sentences.slice(0, count);
    const file = saveJson('long.jsonl', { source, query: 'What did the police say about the attack?' });
    const args = [
      'summarize',
      file,
      '--method',
      'star',
      '--words',
      '250',
      '--set',
      'limits.recordBytes=4000000',
    ];
    const started = performance.now();
    // Through a shell that forks, because a direct child's peak memory starts from this process's.
    const shell = ['-c', '"$@"; exit', 'sh', process.execPath, '--import', REPORT_USAGE, CLI, ...args];
    const { status, stderr } = spawnSync('sh', shell, { encoding: 'utf8', maxBuffer: 2 ** 26 });
    const seconds = (performance.now() - started) / 1000;
    if (status !== 0) throw new Error(stderr);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
    const cpu = (userCPUTime + systemCPUTime) / 1e6;
    return [source.length, seconds.toFixed(2), cpu.toFixed(2), Math.round((maxRSS * 1024) / 1e6)];
  });
  console.log('## star on a long source\n');
  printTable(['Sentences', 'Seconds', 'CPU seconds', 'Peak MB'], rows);
}
