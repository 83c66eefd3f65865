import type { Log } from '../../operators/operator.ts';

function warn(_: object, message: string): void {
  process.emitWarning(message, 'PlumblineWarning');
}

/** A library has no terminal of its own: its host decides what to do with Node's process warnings. */
export const processLog: Log = { info: () => undefined, warn, error: warn };
