import type { Operator, Streams } from '../operators/operator.ts';

/** Runs operators as one. Each gets the input, and the events of all those before it. No two write to one topic. */
export function chain(operators: readonly Operator[]): Operator {
  async function run(input: Streams, hook?: 'start' | 'tick'): Promise<Streams> {
    let output: Streams = { events: input.events ?? [] };
    const add = (more: Streams = {}): void => {
      output = { ...output, ...more, events: output.events?.concat(more.events ?? []) };
    };
    for (const operator of operators) {
      add(await operator.process({ ...input, events: output.events }));
      if (hook) add(await operator[hook]?.());
    }
    return output;
  }
  return {
    start: () => run({}, 'start'),
    process: (input) => run(input),
    tick: () => run({}, 'tick'),
    recognises: (command) => operators.some((operator) => operator.recognises?.(command)),
  };
}
