export const summarizeErrors = {} as const;
