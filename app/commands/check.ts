import type { Command } from 'commander';
import { configOf, defineCommand } from './command.ts';
import { withServeFlags } from './serve.ts';

export const command: Command = withServeFlags(
  defineCommand(
    'check',
    'Try everything that `serve` needs with these settings, and say how to mend what fails.',
    'plumbline check --config plumbline.yaml --kafka localhost:9092',
  ),
).action(async () => {
  const { check } = await import('../check.ts');
  await check(await configOf(command));
});
