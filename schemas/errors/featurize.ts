export const featurizeErrors = {} as const;
