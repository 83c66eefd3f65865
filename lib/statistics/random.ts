import { mix32 } from './hash.ts';

/** Uniform on [0, 1). */
export type Random = () => number;

/** A small, fast, counter-based generator (sfc32), so that every simulation and resample repeats exactly. */
export function seededRandom(seed: number): Random {
  let [a, b, c, counter] = [mix32(seed + 1), mix32(seed ^ 0x9e3779b9), mix32(~seed), 1];
  const next: Random = () => {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 12; i++) next();
  return next;
}

/** A standard normal draw, by Box and Muller. */
export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
