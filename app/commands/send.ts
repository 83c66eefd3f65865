import { Option } from 'commander';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { ConfigCommand } from './command.ts';

export const command: ConfigCommand = new ConfigCommand(
  'send',
  'Feed records to a running pipeline, over HTTP or through Kafka.',
  'plumbline send votes.csv --to http://127.0.0.1:8080\ntail -f outputs.jsonl | plumbline send - --live --kafka localhost:9092',
)
  .argument('<file...>', 'files or folders of records, or - for standard input')
  .addOption(new Option('--to <url>', 'the address of `plumbline serve`').conflicts('kafka'))
  .setting('--kafka <brokers>', 'kafka.brokers', 'brokers, as host:port,host:port')
  .option('--live', 'the pipe stays open, as from tail -f: send each record at once')
  .tokenSetting()
  .action(async (files: string[], { to, live }: { to?: string; live?: boolean }): Promise<void> => {
    const config = await command.config();
    if (to === undefined && config.kafka.brokers.length === 0) {
      throw new PlumblineError('usage', 'Say where to send the records, with --to URL or --kafka BROKERS.');
    }
    const { send } = await import('../send/send.ts');
    await send(files, to, config, live);
  });
