import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { count, decimal, interval, percent, points } from '../../../app/report/format.ts';
import { gradeOf, leadersFirst } from '../../../app/report/grades.ts';
import { html } from '../../../app/report/html.ts';
import { terminalSummary } from '../../../app/report/terminal.ts';
import { around, incidentAbout, runRecords } from './summaries.ts';

let unvoted = null;
beforeAll(async () => {
  const scores = { judge: 0.5, style: 0.5 };
  ({ summary: unvoted } = await runRecords([
    { text: 'The ferry is late.', source: 'The ferry is late today.', scores },
  ]));
});

function voted(agreement, changes = {}) {
  const all = { ...unvoted.segments.all, votes: 1000, tooFew: null, agreement };
  return {
    ...unvoted,
    votes: { ...unvoted.votes, joined: 1000 },
    segments: { ...unvoted.segments, all },
    ...changes,
  };
}

/** The terminal summary by label, with wrapped lines joined. */
function said(summary) {
  const [headline, ...lines] = terminalSummary(summary)
    .replace(/\n {14}/g, ' ')
    .split('\n')
    .filter(Boolean);
  return { headline, ...Object.fromEntries(lines.map((line) => [line.slice(0, 14).trim(), line.slice(14)])) };
}

describe('the verdict', () => {
  it.each([
    [0.55, 0.6, 'agrees'],
    [0.505, 0.515, 'weak'],
    [0.47, 0.53, 'chance'],
    [0.45, 0.75, 'unsure'],
    [0.4, 0.49, 'reversed'],
  ])('grades an interval from %f to %f as %s', (low, high, grade) => {
    expect(gradeOf({ value: (low + high) / 2, low, high })).toBe(grade);
  });

  it('says which metrics agree with people and which do not', () => {
    const agreement = {
      scorer: around(0.8),
      jaccard_1: around(0.68),
      judge: around(0.62),
      rouge_1: around(0.51),
      flesch: around(0.4),
    };
    expect(said(voted(agreement))).toMatchObject({
      headline: 'jaccard_1 agrees best with people, on 68% of votes.',
      Trust: 'judge (62%) and jaccard_1 (68%).',
      'Don’t trust': 'rouge_1 (51%).',
      Reversed: 'People prefer less of flesch (40%).',
      Evidence: expect.stringContaining('1,000 votes: enough to say'),
    });
  });

  it('recommends no measure of length, and says how many metrics beat one', () => {
    const agreement = { letters: around(0.7), jaccard_1: around(0.69) };
    expect(said(voted(agreement))).toMatchObject({
      Trust: 'jaccard_1 (69%).',
      Length: 'People favour longer texts: letters (70%). No metric clearly beats length alone.',
    });
    expect(said(voted({ ...agreement, judge: around(0.8) })).Length).toContain('1 metric clearly beats');
    expect(said(voted({ words: around(0.3), judge: around(0.65) })).Length).toMatch(/shorter.*No metric/);
    expect(said(voted({ words: around(0.7) })).headline).toMatch(/^No metric but length/);
  });

  it('claims nothing without feedback, or from wide intervals', () => {
    expect(said(unvoted).headline).toMatch(/no human feedback yet/);
    expect(said(unvoted).Changed).toMatch(/Too early/);
    const rough = said(voted({ judge: around(0.62, 0.15) }));
    expect(rough).toMatchObject({ headline: expect.stringMatching(/^No metric/), Unclear: 'judge (62%).' });
    expect(rough.Evidence).toContain('rough answer');
  });

  it('stops trusting a metric while its incident is open, unless the pairs only got harder', () => {
    const withIncident = (changes) =>
      said(voted({ judge: around(0.7) }, { alerts: [incidentAbout('judge', changes)] }));
    expect(withIncident({})).toMatchObject({
      'Don’t trust': 'judge (has fallen).',
      Incident: 'agreement-1: Agreement of judge fell.',
    });
    expect(withIncident({ status: 'recovered' }).Trust).toBe('judge (70%).');
    expect(withIncident({ cause: 'harder-pairs' })).toMatchObject({
      headline: expect.stringMatching(/harder/),
      Trust: 'judge (70%).',
    });
    expect(withIncident({ segment: 'low' })).toMatchObject({
      headline: expect.stringMatching(/in segment low/),
      Trust: 'judge (70%).',
    });
  });

  it('puts an incident that pages ahead of a later warning', () => {
    const warning = incidentAbout('quality', {
      kind: 'quality',
      severity: 'warn',
      system: 'v2',
      atVote: 9000,
      drops: [],
    });
    expect(said(voted({}, { alerts: [warning] })).headline).toBe('The predicted quality of v2 has fallen.');
    expect(said(voted({}, { alerts: [incidentAbout('judge'), warning] })).headline).toMatch(/^judge /);
  });

  it('turns to thumbs for a judge that the votes leave unclear', () => {
    const thumbs = { ...unvoted.thumbs, count: 5000, auc: { judge: around(0.7), rouge_1: around(0.5) } };
    const summary = voted({ judge: around(0.6, 0.2), rouge_1: around(0.6) }, { thumbs });
    expect(said(summary).Trust).toBe('judge (AUC 0.70 on thumbs) and rouge_1 (60%).');
  });

  it('warns when the analysis is old or much of the input is missing from it', () => {
    expect(said({ ...unvoted, refits: { ...unvoted.refits, error: 'No memory.' } }).Note).toMatch(
      /refit failed.*No memory/,
    );
    expect(said({ ...unvoted, records: { read: 10, accepted: 6, duplicate: 0, rejected: 4 } }).Note).toMatch(
      /^40%/,
    );
  });

  it('leads a table with one metric per family, the familiar ones and the user’s, and loses no row', () => {
    const rows = ['rouge_s', 'rouge_su4', 'jaccard_1', 'jaccard_2', 'rouge_1', 'style'].map((metric) => ({
      metric,
    }));
    expect(leadersFirst(unvoted, rows).map((part) => part.map(({ metric }) => metric))).toEqual([
      ['rouge_s', 'jaccard_1', 'rouge_1', 'style'],
      ['rouge_su4', 'jaccard_2'],
    ]);
  });
});

describe('names and figures', () => {
  const anyName = fc.string({
    unit: fc.oneof(
      fc.constantFrom(...'<>"\'&\n\r\x1b\x9b\u202e'),
      fc.string({ unit: 'binary', maxLength: 1 }),
    ),
  });

  it('sends no control character to the terminal', () => {
    fc.assert(
      fc.property(anyName, (name) => {
        const text = terminalSummary(voted({ [name]: around(0.7) }, { alerts: [incidentAbout(name)] }));
        expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
        expect(text.split('\n\n')).toHaveLength(3);
      }),
    );
  });

  it('lets no text become markup, and escapes nothing twice', () => {
    fc.assert(
      fc.property(anyName, (name) => {
        const inner = html`${name}`;
        expect(inner.markup).not.toMatch(/[<>"']|&(?!(amp|lt|gt|quot|#39);)/);
        expect(html`<b>${[inner, null, false]}</b>`.markup).toBe(`<b>${inner.markup}</b>`);
      }),
    );
  });

  it('writes figures with no negative zero, and a dash for what is missing', () => {
    expect([decimal(-0.001), decimal(-0.25), percent(null), percent(Number.NaN), count(1234567)]).toEqual([
      '0.00',
      '−0.25',
      '–',
      '–',
      '1,234,567',
    ]);
    expect([interval(around(0.6), percent), interval(around(0.01), points)]).toEqual([
      '57–63%',
      '−2.0 to +4.0',
    ]);
  });
});
