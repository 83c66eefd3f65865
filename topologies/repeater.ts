import { Wakeup } from './wakeup.ts';

/** Does some work again and again, with a pause between, until it is stopped or the work throws. */
export class Repeater {
  readonly #pause = new Wakeup();
  readonly #running: Promise<void>;
  #stopped = false;

  constructor(pause: number, work: () => Promise<unknown>, failed: (error: unknown) => void) {
    const repeat = async (): Promise<void> => {
      while (!this.#stopped) {
        await work();
        if (!this.#stopped) await this.#pause.wait(pause);
      }
    };
    this.#running = repeat().catch(failed);
  }

  /** Waits for work that is under way. */
  stop(): Promise<void> {
    this.#stopped = true;
    this.#pause.notify();
    return this.#running;
  }
}
