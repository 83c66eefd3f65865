import { readFileSync } from 'node:fs';
import { rouge } from '../../../app/library.ts';
import { dataSet } from '../../support/needs.ts';

const SYSTEMS = [11, 12, 13, 14, 21, 22, 23, 24];
const KINDS = { rouge_1: 'ROUGE-1', rouge_2: 'ROUGE-2', rouge_su: 'ROUGE-SU*' } as const;
const PARTS = { recall: 'R', precision: 'P', f1: 'F' };

/** Per kind, the largest distance of a system's mean recall, precision or F1 from what ROUGE-1.5.5 printed. */
export function distancesFromPerl(): Record<string, number> {
  const topics = Object.values(JSON.parse(readFileSync(dataSet('rouge-1.5.5/inputs.json'), 'utf8')));
  const printed = readFileSync(dataSet('rouge-1.5.5/ROUGE-test-c95-2-1-U-r1000-n4-w1.2-a.out'), 'utf8');
  const distanceOf = (kind, label, system, s) => {
    const scores = topics.map(
      ({ summaries, references }) => rouge(summaries[s], references, { kinds: [kind], pooled: true })[kind],
    );
    return Object.entries(PARTS).map(([part, letter]) => {
      const theirs = Number.parseFloat(printed.split(`${system} ${label} Average_${letter}: `)[1]);
      return Math.abs(scores.reduce((sum, score) => sum + score[part], 0) / scores.length - theirs);
    });
  };
  return Object.fromEntries(
    Object.entries(KINDS).map(([kind, label]) => [
      kind,
      Math.max(...SYSTEMS.flatMap((system, s) => distanceOf(kind, label, system, s))),
    ]),
  );
}
