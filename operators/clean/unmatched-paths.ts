import type { Config } from '../../schemas/config/index.ts';
import { parseFields } from './json.ts';
import { matchPath, namePathOf } from './mapping.ts';
import { NOTES, notesIn } from './notes.ts';
import { orRefusal, Refusal } from './refusal.ts';

/** The paths of `input.fields` that no record has had so far. */
export class UnmatchedPaths {
  seen = 0;
  readonly #config: Config;
  readonly #paths: Set<string>;

  constructor(config: Config) {
    this.#config = config;
    const paths = Object.entries(config.input.fields).flatMap(([target, path]) => [path, namePathOf(target)]);
    this.#paths = new Set(paths.filter((path) => path !== undefined));
  }

  see(json: string): void {
    if (this.#paths.size === 0) return;
    const record = orRefusal(() => parseFields(json, this.#config));
    if (record instanceof Refusal || record.mapped === true) return;
    this.seen++;
    const whole = { ...notesIn(record[NOTES]).columns, ...record };
    for (const path of this.#paths) if (matchPath(whole, path)) this.#paths.delete(path);
  }

  /** Reports each path once. */
  report(warn: (message: string) => void): void {
    if (this.seen === 0) return;
    for (const path of this.#paths)
      warn(`The path "${path}" in input.fields matches no record of ${this.seen}.`);
    this.#paths.clear();
  }
}
