export const inputErrors = {} as const;
