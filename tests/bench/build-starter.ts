// npm run starter [-- PROFILE...]: rebuilds the shipped starter models. Run it after changing a metric.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { metricsFor } from '../../lib/metrics/index.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { buildStarter, starterVotes } from './starter-recipe.ts';

for (const profile of process.argv.length > 2 ? process.argv.slice(2) : ['fast', 'standard']) {
  const config = parseConfig({ profile });
  const starter = buildStarter(await starterVotes(config), await metricsFor(config), Date.now());
  const bytes = gzipSync(JSON.stringify(starter), { level: 9 });
  writeFileSync(join(import.meta.dirname, `../../lib/preference-model/starter/${profile}.json.gz`), bytes);
  console.log(
    `${profile}: model ${starter.status.id}, ${starter.columns.length} metrics, ${bytes.length} bytes`,
  );
}
