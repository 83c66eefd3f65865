import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Batches } from '../operators/operator.ts';
import type { Retrainer } from '../operators/retrain/retrain.ts';
import type { Config } from '../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../schemas/errors/index.ts';
import type { EntryRow } from '../schemas/rows.ts';
import { OPERATOR_NAMES, type OperatorName } from './graph.ts';
import type { Intake } from './intake.ts';
import type { Meter } from './meter.ts';

/** Milliseconds between an operator's ticks. */
export const TICK = 1000;

/** Enough to keep featurize's workers busy while earlier batches move on. A shutdown waits for this many. */
export const BATCHES_UNDER_WAY = 4;

/** The topology, running continuously. */
export interface Runtime {
  readonly intake: Intake;
  /** Null when another process runs retrain. */
  readonly retrainer: Retrainer | null;
  /** Of the operators that run here. */
  readonly meters: ReadonlyMap<OperatorName, Meter>;
  /** Why records cannot be taken just now; null if they can. */
  readonly trouble: string | null;
  /** Changes the retrainer between batches. Resolves once the change is durable and passed on. */
  administer(change: () => Promise<Batches>): Promise<void>;
  /** Finishes the batches under way, and leaves the rest for the next start. */
  close(): Promise<void>;
}

export interface RuntimeListener {
  /** Entries of the `models` topic, from the start on. */
  models(entries: readonly EntryRow[]): void;
  /** The runtime cannot go on, and should be closed. */
  failed(error: unknown): void;
}

export function chosenOperators({ serve, kafka }: Config): OperatorName[] {
  // watch runs inside retrain, on the same store.
  const names = serve.operators.map((name) => (name === 'watch' ? 'retrain' : name));
  const unknown = names.find((name) => !OPERATOR_NAMES.includes(name as OperatorName));
  if (unknown !== undefined)
    throw new PlumblineError('usage', `${unknown} is not an operator: use ${OPERATOR_NAMES.join(', ')}.`);
  const chosen = OPERATOR_NAMES.filter((name) => names.length === 0 || names.includes(name));
  if (kafka.brokers.length === 0 && chosen.length < OPERATOR_NAMES.length)
    throw new PlumblineError('usage', 'A part of the topology needs --kafka, to reach the other parts.');
  return chosen;
}

/** Makes a folder under `serve.data`, for this user's eyes only. */
export async function dataFolder({ serve }: Config, name: 'store' | 'inbox'): Promise<string> {
  const folder = join(serve.data, name);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((cause) => {
    throw new PlumblineError('store-write', `Cannot create ${folder}: ${messageOf(cause)}`, { cause });
  });
  return folder;
}
