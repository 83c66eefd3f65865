export const gateErrors = {
  'no-pairs':
    'Give comparisons of the two systems, or outputs of both with the same `request` or `source`. Check the names against `system` in the records.',
  'unknown-judge': 'Use a name from the `scores` or `verdicts` of the records.',
} as const;
