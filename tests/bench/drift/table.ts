export function printRow(...cells: (string | number)[]): void {
  console.log(`| ${cells.map((cell) => cell.toLocaleString('en')).join(' | ')} |`);
}

export function printHeader(...titles: string[]): void {
  printRow(...titles);
  printRow(...titles.map(() => '---'));
}

export function seeds(runs: number): number[] {
  return Array.from({ length: runs }, (_, run) => run + 1);
}

/** A run that never fired has a delay of Infinity. */
export function medianOf(delays: number[]): number {
  return delays.toSorted((a, b) => a - b)[delays.length >> 1];
}
