// CPU time and peak memory of `run`, when all feedback is about one record.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FEEDBACK_ON_ONE_ID } from '../operators/join/one-id.ts';
import { jsonLines } from '../services/server.ts';

const CLI = join(import.meta.dirname, '../../dist/app/cli.js');
const REPORT = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;
const folder = mkdtempSync(join(tmpdir(), 'plumbline-bench-'));

function measure(records) {
  writeFileSync(join(folder, 'in.jsonl'), jsonLines(records));
  const args = ['--import', REPORT, CLI, 'run', 'in.jsonl', '--out', 'out', '--profile', 'fast'];
  const output = execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output.trim().split('\n').at(-1));
  return `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s, ${Math.round(maxRSS / 1024)} MB`;
}

console.log('| Each line holds | 1,000 lines | 10,000 lines |\n|---|---|---|');
for (const [kind, make] of Object.entries(FEEDBACK_ON_ONE_ID))
  console.log(`| ${kind} | ${measure(make(1000))} | ${measure(make(10_000))} |`);
rmSync(folder, { recursive: true });
