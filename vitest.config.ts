import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    setupFiles: ['tests/support/seed.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Native libraries (XGBoost, ONNX Runtime, LMDB) want a process of their own.
    pool: 'forks',
    maxWorkers: '100%',
  },
});
