export const watchSettings = {};
