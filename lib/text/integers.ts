const SLAB_LENGTH = 16_384;

let slab = new ArrayBuffer(0);
let used = SLAB_LENGTH;

/**
 * A zeroed array. Small ones are cut from a shared slab, as Node's Buffers are: a buffer of its own
 * costs more than most metrics do.
 */
export function integers(length: number): Int32Array {
  if (length > SLAB_LENGTH / 2) return new Int32Array(length);
  if (used + length >= SLAB_LENGTH) {
    slab = new ArrayBuffer(SLAB_LENGTH * 4);
    used = 0;
  }
  used += length;
  return new Int32Array(slab, (used - length) * 4, length);
}
