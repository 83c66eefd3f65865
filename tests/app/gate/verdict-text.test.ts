import { expect, test } from 'vitest';
import { verdictMarkdown } from '../../../app/gate/verdict-text.ts';
import { pair, times, vote } from '../../support/evidence.ts';
import { compareRelease } from '../../support/release.ts';

/** CommonMark's code span: a run of backticks, up to the next run of the same length. */
const CODE_SPAN = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g;

test.each(['@NAME #1', '<img src=NAME>', '`[NAME](x)', '``NAME` | *x*', 'x\n# NAME', '"NAME\\'])(
  'the name %j stays text in Markdown, as a system, a score and a rater',
  (name) => {
    const fields = {
      a: { system: name, scores: { [name]: 1 } },
      b: { system: 'v1', scores: { [name]: 0 } },
      rater: name,
    };
    const pairs = times(40, (i) => ({ pair: pair(i, fields), votes: [vote(i, fields)] }));
    const markdown = verdictMarkdown(compareRelease(pairs, { candidate: name, decideBy: name }));
    expect(markdown.match(/NAME/g)).toHaveLength(5);
    expect(markdown.replace(CODE_SPAN, '')).not.toMatch(/NAME|`/);
  },
);
