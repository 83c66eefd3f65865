export const serveSettings = {};
