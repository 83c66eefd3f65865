// The kinds of value that several settings share.
import { z } from 'zod';

export const positive = z.int().positive();
export const flag = z.boolean().default(false);
export const names = z.array(z.string()).default([]);
export const optionalText = z.string().optional();
export const count = (fallback: number): z.ZodDefault<z.ZodInt> => positive.default(fallback);
export const text = (fallback: string): z.ZodDefault<z.ZodString> => z.string().min(1).default(fallback);

/** The first choice is the default. */
export function oneOf<const T extends string>(...choices: T[]): z.ZodDefault<z.ZodType<T, T>> {
  return z.enum(choices).default(choices[0] as never) as never;
}

/** A group of settings that may be left out, and that rejects unknown keys. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodPrefault<z.ZodObject<Shape, z.core.$strict>> {
  return z.strictObject(shape).prefault({} as never);
}

const UNITS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

/** A setting written like `90s` or `7d`, read as milliseconds. */
export function duration(fallback: string): z.ZodPrefault<z.ZodType<number, string>> {
  const error = 'expected a duration such as 500ms, 30s, 10m, 1h or 7d';
  return z
    .string({ error })
    .regex(DURATION, { error })
    .transform((value): number => {
      const [, amount, unit] = DURATION.exec(value) as RegExpExecArray;
      return Number(amount) * UNITS[unit];
    })
    .prefault(fallback);
}
