import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mean, shuffle } from 'simple-statistics';
import { withStoredPairs } from '../../../app/gate/stored-pairs.ts';
import { readRecords } from '../../../app/read/index.ts';
import { fineDecimal, finePercent, percent } from '../../../app/report/format.ts';
import { runToFolder } from '../../../app/run/run.ts';
import { loadConfig } from '../../../app/settings.ts';
import { compareSystems } from '../../../lib/evaluation/compare.ts';
import { seededRandom } from '../../../lib/statistics/random.ts';
import { times } from '../../support/evidence.ts';
import { dataSet, lacksData } from '../../support/needs.ts';

const DRAWS = 1000;
const VOTED_REQUESTS = 150;

/** The two systems that openai.jsonl compares most. All but a few requests have their votes hidden. */
export async function openai(): Promise<void> {
  if (lacksData('openai.jsonl')) return;
  const [anchor, candidate] = ['sup4_12b_t0.7', 'sup4_ppo_rm4_t.7'];
  const config = await loadConfig(undefined, { anchor }, {});
  const pairs = await withStoredPairs([dataSet('openai.jsonl')], config, (all) =>
    [...all].filter(({ pair }) => [pair.a.system, pair.b.system].includes(candidate)),
  );
  const options = { candidate, once: true, metrics: [], outputs: [] };
  const whole = compareSystems(pairs, config, options);
  const requests = [...new Set(pairs.map(({ pair }) => pair.request))];
  const random = seededRandom(1);
  const verdicts = times(DRAWS, () => {
    const voted = new Set(shuffle(requests, random).slice(0, VOTED_REQUESTS));
    const hidden = pairs.map(({ pair, votes }) => ({ pair, votes: voted.has(pair.request) ? votes : [] }));
    return compareSystems(hidden, config, options);
  });
  const squaredError = (of) => mean(verdicts.map((verdict) => (of(verdict) - whole.votesAlone.value) ** 2));
  const squaredWidth = (of) => mean(verdicts.map((verdict) => (of(verdict).high - of(verdict).low) ** 2));
  console.log(
    `\nopenai.jsonl, ${config.profile}: ${candidate} against ${anchor}, with no judge, ${DRAWS} draws`,
  );
  console.table({
    requests: `${VOTED_REQUESTS} voted of ${requests.length}`,
    'win rate by all votes': finePercent(whole.votesAlone.value),
    'pairs that the scorer covers': percent(whole.predictors[0]?.coverage ?? 0),
    'share of the votes needed, by width': percent(
      squaredWidth((v) => v) / squaredWidth((v) => v.votesAlone),
    ),
    'share of the votes needed, by error': percent(
      squaredError((v) => v.winRate) / squaredError((v) => v.votesAlone.value),
    ),
  });
}

/** Summary-level Spearman, averaged over the four aspects, as published. */
const PUBLISHED = { rouge_1: 0.192, rouge_2: 0.205, rouge_l: 0.165 };

export async function summeval(): Promise<void> {
  if (lacksData('summeval.jsonl')) return;
  const config = await loadConfig(undefined, {}, {});
  const folder = mkdtempSync(join(tmpdir(), 'plumbline-bench-'));
  try {
    const { ratings } = await runToFolder(config, readRecords([dataSet('summeval.jsonl')], config), folder);
    const row = (name: string) => {
      const rhos = Object.entries(ratings.aspects).map(
        ([aspect, { metrics }]) => [aspect, metrics[name].summaryLevel.value] as const,
      );
      const figures = [...rhos, ['mean', mean(rhos.map(([, rho]) => rho))], ['published', PUBLISHED[name]]];
      return [name, Object.fromEntries(figures.map(([column, rho]) => [column, fineDecimal(rho)]))];
    };
    console.log(`\nSummEval, ${config.profile}: summary-level Spearman; the scorer's is out of fold`);
    console.table(Object.fromEntries([...Object.keys(PUBLISHED), 'scorer'].map(row)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Why the published figures differ from ours: the same correlation from rouge-score, under other settings. */
export function rouge(): void {
  if (lacksData('summeval.jsonl')) return;
  const script = join(import.meta.dirname, 'summeval-rouge.py');
  const table = execFileSync(process.env.PYTHON ?? 'python3', [script, dataSet('summeval.jsonl')]);
  console.log('\nSummEval: mean summary-level Spearman of rouge-score');
  console.table({ ...JSON.parse(table.toString()), published: PUBLISHED });
}
