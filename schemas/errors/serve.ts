export const serveErrors = {} as const;
