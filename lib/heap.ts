/** A Node flag for the processes that we start. By default V8's heap grows to four times what is in use. */
export const FRUGAL_HEAP = '--heap-growing-percent=30';
