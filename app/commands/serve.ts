import { type Command, InvalidArgumentError } from 'commander';
import { configOf, defineCommand, settingFlag, withPipelineFlags } from './command.ts';

/** A neural model takes seconds over a full batch, which every score and a shutdown would wait for. */
const SMALL_BATCHES = { 'batch.rows': 40, 'batch.bytes': 150_000 };

/** `--kafka "$UNSET"` must not quietly choose the embedded runtime. */
function notEmpty(brokers: string): string {
  if (brokers.trim() === '') throw new InvalidArgumentError('Name a broker, as host:port.');
  return brokers;
}

/** The flags that say where and how to serve, which `check` takes too. */
export function withServeFlags(command: Command): Command {
  return withPipelineFlags(command)
    .addOption(
      settingFlag('--data <dir>', 'serve.data', 'the folder for durable state (default: plumbline-data)'),
    )
    .addOption(settingFlag('--port <n>', 'serve.port', 'the port to listen on (default: 8080)'))
    .addOption(settingFlag('--host <address>', 'serve.host', 'the address to listen on (default: 127.0.0.1)'))
    .addOption(
      settingFlag('--token <secret>', 'serve.token', 'required of clients; safer as PLUMBLINE_SERVE_TOKEN'),
    )
    .addOption(
      settingFlag('--kafka <brokers>', 'kafka.brokers', 'run on Kafka: host:port, with commas').argParser(
        notEmpty,
      ),
    )
    .addOption(
      settingFlag(
        '--operators <list>',
        'serve.operators',
        'with Kafka, some of clean,featurize,pair,score,retrain',
      ),
    );
}

export const command: Command = withServeFlags(
  defineCommand(
    'serve',
    'Run the pipeline continuously, with an HTTP interface, embedded or on Kafka.',
    'plumbline serve --data data --port 8080\nplumbline serve --kafka localhost:9092 --operators featurize --port 8081',
  ),
).action(async () => {
  const { profile, baseline } = await configOf(command);
  const config = await configOf(command, profile === 'fast' && baseline === undefined ? {} : SMALL_BATCHES);
  const { startServing, untilStopped } = await import('../serve.ts');
  await untilStopped(await startServing(config), config);
});
