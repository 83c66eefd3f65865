/** A flag for the processes that are ours. Left alone, V8 lets its heap grow to four times what is in use. */
export const FRUGAL_HEAP = '--heap-growing-percent=30';
