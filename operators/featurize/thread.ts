import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Answer, Job, Order, Results, WorkerSetup } from './messages.ts';

interface Waiting {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/** One featurize worker, seen from the main thread. It keeps the process alive only while it is awaited. */
export class Thread {
  readonly #worker: Worker;
  readonly #closing = new Int32Array(new SharedArrayBuffer(4));
  readonly #waiting: Waiting[] = [];
  readonly #ready: Promise<Answer>;
  readonly #exited: Promise<void>;
  #failure: Error | undefined;

  constructor(config: Config) {
    const workerData: WorkerSetup = { config, closing: this.#closing };
    const file = createRequire(import.meta.url).resolve('#built/operators/featurize/worker.js');
    // The parent's flags, such as --input-type or a loader, are not for this file.
    this.#worker = new Worker(file, { workerData, execArgv: [] });
    this.#worker.on('message', (answer: Answer) => this.#receive(answer));
    this.#worker.on('error', (error) => this.#fail(error));
    this.#exited = new Promise((resolve) => {
      this.#worker.once('exit', () => {
        this.#fail(new Error('A featurize worker has exited.'));
        resolve();
      });
    });
    this.#ready = this.#nextAnswer();
    // A failure to start also fails every `run`, so nobody has to ask for it here.
    this.#ready.catch(() => {});
  }

  /** Resolves once the worker has loaded everything, to the ONNX runtime that it uses, if any. */
  async ready(): Promise<string | undefined> {
    return ((await this.#ready) as Extract<Answer, { ready: unknown }>).ready.runtime;
  }

  async run(jobs: Job[]): Promise<Results> {
    this.#worker.postMessage(jobs satisfies Order);
    return ((await this.#nextAnswer()) as Extract<Answer, { results: unknown }>).results;
  }

  /** Asks the worker to leave, and waits: `terminate` in the middle of an inference aborts the process. */
  async close(): Promise<void> {
    Atomics.store(this.#closing, 0, 1);
    this.#worker.ref();
    this.#worker.postMessage(null satisfies Order);
    await this.#exited;
  }

  #nextAnswer(): Promise<Answer> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#worker.ref();
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #receive(answer: Answer): void {
    if ('failure' in answer) {
      const { code, message, stack } = answer.failure;
      this.#fail(Object.assign(code ? new PlumblineError(code, message) : new Error(message), { stack }));
      return;
    }
    this.#waiting.shift()?.resolve(answer);
    if (this.#waiting.length === 0 && !this.#closing[0]) this.#worker.unref();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}
