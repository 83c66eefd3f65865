export const kafkaErrors = {} as const;
