/** Lets loops sleep until something changes. A loop checks its own condition again on waking. */
export class Wakeup {
  readonly #sleepers = new Set<() => void>();

  wait(atMost?: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = atMost === undefined ? undefined : setTimeout(wake, atMost);
      this.#sleepers.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.#sleepers) wake();
  }
}
