/** Digits are counted in this many characters from the start. */
const SAMPLE = 2000;

/** Tells kinds of source apart, as far as a glance can: by their length, within a factor of two, and by their digits. */
export function sourceKindOf(source: readonly string[]): string {
  const length = source.reduce((sum, text) => sum + text.length, 0);
  if (length === 0) return '';
  const [start] = source;
  const read = Math.min(start.length, SAMPLE);
  let digits = 0;
  for (let i = 0; i < read; i++) digits += +((start.charCodeAt(i) ^ 48) < 10);
  const most = 250 * 2 ** Math.max(0, Math.ceil(Math.log2(length / 250)));
  return `up to ${most} characters${digits > 0.03 * read ? ', many figures' : ''}`;
}
