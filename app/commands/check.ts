import { ConfigCommand } from './command.ts';
import { withServeFlags } from './serve.ts';

export const command: ConfigCommand = withServeFlags(
  new ConfigCommand(
    'check',
    'Try everything that `serve` needs with these settings, and say how to fix what fails.',
    'plumbline check --config plumbline.yaml --kafka localhost:9092',
  ),
).action(async () => {
  const { check } = await import('../check.ts');
  await check(await command.config());
});
