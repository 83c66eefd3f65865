import type { Batches, Context, Offsets } from '../../operators/operator.ts';
import type { PairOperator } from '../../operators/pair/pair.ts';
import { TOPOLOGY } from '../graph.ts';
import type { Claim, Work } from './reader.ts';
import type { Handler } from './stage.ts';

/** One pair operator for each partition, so that what it holds comes and goes with the partition. */
export class PairHandler implements Handler {
  readonly #context: Context;
  readonly #operators = new Map<Claim, PairOperator>();

  constructor(context: Context) {
    this.#context = context;
  }

  async process(input: Batches, offsets: Offsets, [{ claim, messages }]: readonly Work[]): Promise<Batches> {
    let operator = this.#operators.get(claim);
    if (!operator) {
      operator = await TOPOLOGY.pair.open(this.#context);
      this.#operators.set(claim, operator);
      // It takes a call's input to begin where the last call's ended.
      await operator.process({}, new Map([[claim.stream, Number(messages[0].offset)]]));
    }
    return operator.process(input, offsets);
  }

  held({ claim }: Work): number | null {
    return this.#operators.get(claim)?.oldestHeld() ?? null;
  }

  async tick(): Promise<Batches> {
    for (const [claim, operator] of this.#operators) {
      if (claim.owned) continue;
      this.#operators.delete(claim);
      await operator.close();
    }
    return {};
  }

  async close(): Promise<void> {
    for (const operator of this.#operators.values()) await operator.close();
  }
}
