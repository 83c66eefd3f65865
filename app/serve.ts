import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import { Scorers } from '../lib/preference-model/scorers.ts';
import { xgboostLibrary } from '../lib/preference-model/xgboost.ts';
import { explainDamage } from '../lib/state/integrity.ts';
import type { Config } from '../schemas/config/index.ts';
import { PlumblineError } from '../schemas/errors/index.ts';
import { createContext } from '../topologies/context.ts';
import { topologyFor } from '../topologies/graph.ts';
import { chosenNodes, type Runtime, type RuntimeListener } from '../topologies/runtime.ts';
import { checkExposure } from './http/access.ts';
import { InstantScorer } from './http/instant-scorer.ts';
import { errorFields, openLog } from './http/log.ts';
import { createServer, listen } from './http/server.ts';

export interface Serving {
  url: string;
  /** Resolves with the cause if the pipeline cannot go on. The server should then be closed. */
  failure: Promise<unknown>;
  close(): Promise<void>;
}

/** Listens before the pipeline starts, so that probes are answered while a model downloads or a group forms. */
export async function startServing(given: Config, { simulated = false } = {}): Promise<Serving> {
  // A copy, whose `publicUrl` is filled in once the port is known.
  const config = { ...given, serve: { ...given.serve } };
  checkExposure(config);
  const onKafka = config.kafka.brokers.length > 0;
  const log = openLog(config);
  const context = await createContext(config, { replay: false, log });
  const topology = topologyFor(context);
  const nodes = chosenNodes(topology, config);
  // A server that cannot load XGBoost or its model must end before it takes a record.
  xgboostLibrary();
  await new Scorers(context).close();
  const scorer = new InstantScorer(context);

  // Emits `ready` with the runtime, or `error` if it cannot start, and later perhaps `failed` with the cause.
  const events = new EventEmitter();
  const runtime = once(events, 'ready').then(([ready]): Runtime => ready);
  runtime.catch(() => {});
  let running: Runtime | undefined;
  const health = { stopping: false, trouble: () => (running ? running.trouble : 'starting') };
  const server = createServer({ context, runtime, scorer, simulated }, health);
  const url = await listen(server, config.serve.host, config.serve.port);
  log.info({ url }, 'listening');
  config.serve.publicUrl ??= `${url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`)}/`;

  const failure = new Promise<unknown>((resolve) => events.once('failed', resolve));
  failure.then((error) => {
    health.stopping = true;
    log.error(errorFields(error), 'the pipeline cannot go on');
  });

  try {
    const failed = (error: unknown): boolean => events.emit('failed', error);
    const listener: RuntimeListener = { follows: ['models'], changed: scorer.follow, failed };
    running = onKafka
      ? await (await import('../topologies/kafka/runtime.ts')).openKafka(topology, nodes, context, listener)
      : await (await import('../topologies/embedded/runtime.ts')).openEmbedded(topology, context, listener);
  } catch (error) {
    health.stopping = true;
    events.emit('error', new PlumblineError('shutting-down', 'The server could not start.'));
    await server.close();
    throw explainDamage(error, `The store in ${config.serve.data}`);
  }
  events.emit('ready', running);
  const operators = nodes.map(({ name }) => name);
  log.info({ url, runtime: onKafka ? 'kafka' : 'embedded', operators, profile: config.profile }, 'ready');

  async function close(): Promise<void> {
    health.stopping = true;
    log.info({}, 'stopping');
    await server.close();
    await Promise.all([running?.close(), scorer.close()]);
    log.info({}, 'stopped');
  }
  let closing: Promise<void> | undefined;
  return { url, failure, close: () => (closing ??= close()) };
}

/** Serves until SIGINT or SIGTERM, or a failure, which it throws. A second signal ends it at once. */
export async function untilStopped(serving: Serving, config: Config): Promise<void> {
  const signals = ['SIGINT', 'SIGTERM'] as const;
  const failure = await new Promise<unknown>((resolve) => {
    const stop = (): void => {
      for (const signal of signals) process.off(signal, stop);
      resolve(undefined);
    };
    for (const signal of signals) process.on(signal, stop);
    serving.failure.then(resolve);
  });
  setTimeout(() => {
    const late = new PlumblineError('slow-shutdown', 'Work was still under way when serve.shutdown ran out.');
    openLog(config).error(errorFields(late), 'stopping at once');
    process.exit(1);
  }, config.serve.shutdown).unref();
  await serving.close().catch((error) => Promise.reject(failure ?? error));
  if (failure !== undefined) throw failure;
}
