import { median } from 'simple-statistics';
import { times } from '../../support/evidence.ts';
import { watchThumbs } from '../../support/thumb-stream.ts';

const FALLS = 20;
const QUIET_MONTHS = 5;

export function thumbs(): boolean {
  console.log('\nSimulated: no votes, 20,000 thumbs a day, 85% up; a judge on 10%, beside 30 other metrics');
  const falls = [1, 3].map((goodDays) => {
    const days = times(FALLS, (run) => {
      const incidents = watchThumbs(100 * goodDays + run, { goodDays, badDays: 2 });
      const caught = incidents.find(
        ({ kind, metrics, day }) => kind === 'agreement' && metrics.includes('judge') && day > 0,
      );
      return caught?.day ?? Infinity;
    });
    return {
      'days at AUC 0.70 before the fall to 0.55': goodDays,
      runs: FALLS,
      'caught within two days': days.filter(Number.isFinite).length,
      'median days': +median(days).toFixed(2),
      slowest: +Math.max(...days).toFixed(2),
    };
  });
  console.table(falls);
  const alarms = times(QUIET_MONTHS, (run) => watchThumbs(run, { goodDays: 30 }).length);
  console.log(`Incidents in each of ${QUIET_MONTHS} runs of thirty unchanged days: ${alarms.join(', ')}`);
  return falls.at(-1)['caught within two days'] === FALLS && alarms.every((count) => count === 0);
}
