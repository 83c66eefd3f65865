/** A set from words with white space between them, which keeps long lists legible. */
export function wordList(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
