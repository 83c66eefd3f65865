// Simulated thumbs with no votes at all, fed to the real monitors.
import { probit } from 'simple-statistics';
import { normal, seededRandom } from '../../operators/statistics/random.ts';
import { Watch } from '../../operators/watch/watch.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { opinion } from './evidence.ts';

const DAY = 86_400_000;
const THUMBS_A_DAY = 20_000;
const UP = 0.85;
const JUDGED = 0.1;

/** Two unit normals this far apart have the given AUC. */
const separation = (auc: number): number => Math.SQRT2 * probit(auc);

/**
 * The judge's AUC is 0.70 for `goodDays`, then 0.55 for `badDays`. Beside it stand correlated built-in metrics,
 * with AUCs from 0.50 to 0.65 that never change. Returns each incident with its `day`, counted from the fall.
 */
export function watchThumbs(seed: number, { goodDays, badDays = 0, builtIn = 30 }) {
  const random = seededRandom(seed);
  const metrics = Array.from({ length: builtIn }, (_, m) => ({
    name: `metric_${m}`,
    version: '1',
    family: `family_${m % 5}`,
    usesReference: false,
  }));
  const gaps = metrics.map((_, m) => separation(0.5 + (0.15 * m) / builtIn));
  const [good, bad] = [separation(0.7), separation(0.55)];
  const log = { info() {}, warn() {}, error() {} };
  const start = Date.UTC(2027, 0, 1);
  const watch = new Watch({ config: parseConfig(), metrics, replay: true, now: () => start, log }, new Map());
  for (let i = 0; i < (goodDays + badDays) * THUMBS_A_DAY; i++) {
    const day = i / THUMBS_A_DAY;
    const up = Number(random() < UP);
    const shared = normal(random);
    const scores = random() < JUDGED ? { judge: up * (day < goodDays ? good : bad) + normal(random) } : {};
    const text = { system: 'v1', quality: 0.5 + 0.1 * (0.4 * up + shared), scores };
    const thumb = opinion(i, { time: start + day * DAY, thumb: up ? 'up' : 'down', text });
    thumb.text.values = Float64Array.from(gaps, (gap) => up * gap + 0.6 * shared + 0.8 * normal(random));
    watch.opinion(thumb, null);
  }
  watch.finish();
  return watch
    .incidents()
    .map((incident) => ({ ...incident, day: (Date.parse(incident.time) - start) / DAY - goodDays }));
}
