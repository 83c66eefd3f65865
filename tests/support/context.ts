import { parseConfig } from '../../schemas/config/parse.ts';
import { createContext } from '../../topologies/context.ts';

/** An operator's context on the `fast` profile, with a clock that the test moves and a log that it can read. */
export async function testContext(settings = {}, { replay = true } = {}) {
  const clock = { time: Date.UTC(2027, 0, 1) };
  const logged = [];
  const write = (level) => (fields, message) => logged.push({ level, message, ...fields });
  const log = { info: write('info'), warn: write('warn'), error: write('error') };
  const config = parseConfig({ profile: 'fast', workers: 1, ...settings });
  return { ...(await createContext(config, { replay, log, now: () => clock.time })), clock, logged };
}
