import pino from 'pino';
import type { Log } from '../../operators/operator.ts';
import type { Config } from '../../schemas/config/index.ts';
import { hasErrorCode, REMEDIES } from '../../schemas/errors/index.ts';

/** One JSON object to a line, on stderr. */
export function openLog({ serve }: Config): Log {
  const destination = pino.destination({ fd: 2, sync: true });
  // The log may share a full disk with the store, and must not be what stops the server.
  destination.on('error', () => {});
  const formatters = { level: (level: string): object => ({ level }) };
  return pino({ level: serve.log, timestamp: pino.stdTimeFunctions.isoTime, formatters }, destination);
}

/** What may be logged of an error. A message that we did not write could quote users' text. */
export function errorFields(error: unknown): object {
  if (hasErrorCode(error)) return { code: error.code, cause: error.message, remedy: REMEDIES[error.code] };
  const { name, code, message, stack = '' } = Object(error) as NodeJS.ErrnoException;
  const frames = stack.replace(message, '').match(/(?<=^ {4}at ).*/gm);
  return { code: 'internal', error: code ?? name, frames };
}
