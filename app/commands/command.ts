import { Command, InvalidArgumentError, Option } from 'commander';
import type { Config } from '../../schemas/config/index.ts';

export const EXIT = { failed: 1, usage: 2, gate: 3 } as const;

const settingKeys = new WeakMap<Option, string>();

/** A flag that overrides one setting, such as `settingFlag('--port <n>', 'serve.port', '…')`. */
export function settingFlag(flags: string, key: string, description: string): Option {
  const option = new Option(flags, description);
  settingKeys.set(option, key);
  return option;
}

function collectSetting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as key=value, such as retrain.window=5000.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}

/** A command with an example in its help, and `--config` and `--set`. */
export function defineCommand(name: string, description: string, example: string): Command {
  return new Command(name)
    .description(description)
    .option('--config <file>', 'a YAML file of settings')
    .option('--set <key=value>', 'any one setting; may be repeated', collectSetting)
    .addHelpText('after', `\nExample:\n${example.replace(/^/gm, '  ')}`);
}

/** The flags of every command that runs the pipeline. */
export function withPipelineFlags(command: Command): Command {
  return command
    .addOption(settingFlag('--profile <name>', 'profile', 'standard (with MiniLM) or fast (no download)'))
    .addOption(
      settingFlag('--rating <aspect>', 'rating', 'the aspect whose ratings make votes (default: the mean)'),
    )
    .addOption(settingFlag('--segments <kind>', 'segments', 'split quality by score (default) or by system'))
    .addOption(settingFlag('--anchor <system>', 'anchor', 'the system that win rates are measured against'))
    .addOption(settingFlag('--features <set>', 'features', 'all (default) or thesis'))
    .addOption(settingFlag('--model <file>', 'model', 'score with a saved model.json'))
    .addOption(settingFlag('--baseline <method>', 'baseline', "pair each output with this method's summary"))
    .addOption(settingFlag('--workers <n>', 'workers', 'threads for CPU work (default: one per core)'))
    .addOption(settingFlag('--batch-size <n>', 'batch.rows', 'records per batch'));
}

/** The config that a command was given. `defaults` are the command's own, keyed by setting. */
export async function configOf(command: Command, defaults: Record<string, unknown> = {}): Promise<Config> {
  const { loadConfig } = await import('../settings.ts');
  const given = command.opts();
  const flags: Record<string, unknown> = { ...given.set };
  for (const option of command.options) {
    const key = settingKeys.get(option);
    if (key !== undefined) flags[key] = given[option.attributeName()] ?? flags[key];
  }
  return loadConfig(given.config, flags, defaults);
}
