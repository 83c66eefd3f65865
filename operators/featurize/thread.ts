import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Config } from '../../schemas/config/index.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Job, Results, WorkerReply, WorkerRequest, WorkerSetup } from './messages.ts';

/** One featurize worker, seen from the main thread. It keeps the process alive only while it is awaited. */
export class Thread {
  /** Resolves once the worker has loaded everything, to the ONNX runtime that it uses, if any. */
  readonly ready: Promise<unknown>;
  readonly #worker: Worker;
  readonly #closing = new Int32Array(new SharedArrayBuffer(4));
  readonly #waiting: { resolve(answer: unknown): void; reject(error: Error): void }[] = [];
  readonly #exited: Promise<void>;
  #failure: Error | undefined;

  constructor(config: Config) {
    const workerData: WorkerSetup = { config, closing: this.#closing };
    const file = createRequire(import.meta.url).resolve('#built/operators/featurize/worker.js');
    // The parent's flags, such as --input-type or a loader, are not for this file.
    this.#worker = new Worker(file, { workerData, execArgv: [] });
    this.#worker.on('message', (reply: WorkerReply) => this.#receive(reply));
    this.#worker.on('error', (error) => this.#fail(error));
    this.#exited = new Promise((resolve) => {
      this.#worker.once('exit', () => {
        this.#fail(new Error('A featurize worker has exited.'));
        resolve();
      });
    });
    this.ready = this.#nextAnswer();
    // A failure to start also fails every `run`, so nobody has to ask for it here.
    this.ready.catch(() => {});
  }

  run(jobs: Job[]): Promise<Results> {
    this.#worker.postMessage(jobs satisfies WorkerRequest);
    return this.#nextAnswer() as Promise<Results>;
  }

  /** Asks the worker to exit, and waits: `terminate` in the middle of an inference aborts the process. */
  async close(): Promise<void> {
    Atomics.store(this.#closing, 0, 1);
    this.#worker.ref();
    this.#worker.postMessage(null satisfies WorkerRequest);
    await this.#exited;
  }

  #nextAnswer(): Promise<unknown> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#worker.ref();
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #receive(reply: WorkerReply): void {
    if ('failure' in reply) {
      const { code, message, stack } = reply.failure;
      this.#fail(Object.assign(code ? new PlumblineError(code, message) : new Error(message), { stack }));
      return;
    }
    this.#waiting.shift()?.resolve(reply.answer);
    if (this.#waiting.length === 0 && !this.#closing[0]) this.#worker.unref();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}
