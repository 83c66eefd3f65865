import { openClean } from '../../../operators/clean/clean.ts';
import { cleanedLayout, feedbackLayout, rawLayout, rejectedLayout } from '../../../schemas/arrow/layouts.ts';
import { testContext } from '../../support/context.ts';

/** Runs clean on raw rows, and returns what it wrote and what it warned of. */
export async function cleanRows(rows, settings = {}) {
  const context = await testContext(settings);
  const defaults = (i) => ({
    origin: 'test',
    line: i + 1,
    sequence: i,
    positionId: `p${i}`,
    received: Number.NaN,
  });
  const records = rawLayout.batch(rows.map((row, i) => ({ ...defaults(i), fault: null, ...row })));
  const batches = await openClean(context).process({ records });
  return {
    cleaned: cleanedLayout.rows(batches.cleaned),
    feedback: feedbackLayout.rows(batches.feedback),
    rejected: rejectedLayout.rows(batches.rejected),
    warnings: context.logged.map(({ message }) => message),
  };
}

/** Records, or their JSON. */
export function clean(records, settings = {}) {
  const json = (record) => (typeof record === 'string' ? record : JSON.stringify(record));
  return cleanRows(
    records.map((record) => ({ json: json(record) })),
    settings,
  );
}

export async function cleanOne(record, settings = {}) {
  const { cleaned, feedback, rejected } = await clean([record], settings);
  return cleaned[0] ?? feedback[0] ?? rejected[0];
}

/** A row without where it came from. */
export function content({ origin: _, line: __, sequence: ___, ...rest }) {
  return rest;
}
