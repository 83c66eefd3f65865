import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AsyncBooster, Booster, Matrix } from '../../../lib/preference-model/xgboost.ts';

/** A model of ours, some rows, and what Python's `shap` says of them. tests/bench/shap-values.ts writes it. */
const peer = JSON.parse(readFileSync(join(import.meta.dirname, 'python-shap.json'), 'utf8'));
const values = Float32Array.from(peer.rows.flat(), (value) => value ?? Number.NaN);
const columns = peer.rows[0].length;

function predict(kind) {
  using booster = Booster.load(peer.model);
  using matrix = new Matrix(values, columns);
  return booster.predict(matrix, kind);
}

describe('the XGBoost binding', () => {
  it("gives Python shap's values to 1e-5", () => {
    const ours = predict('shap').filter((_, i) => i % (columns + 1) < columns);
    const theirs = peer.shap.flat();
    expect(ours).toHaveLength(theirs.length);
    expect(Math.max(...theirs.map(Math.abs))).toBeGreaterThan(0.1);
    expect(Math.max(...theirs.map((value, i) => Math.abs(value - ours[i])))).toBeLessThan(1e-5);
  });

  it('sums the bias and the SHAP values to the margin, also in rows with missing metrics', () => {
    expect(values.some(Number.isNaN)).toBe(true);
    const shap = predict('shap');
    predict('margin').forEach((margin, row) => {
      const own = shap.subarray(row * (columns + 1), (row + 1) * (columns + 1));
      expect(own.reduce((sum, value) => sum + value)).toBeCloseTo(margin, 5);
    });
  });

  it('answers overlapping calls off the thread, each with its own rows', async () => {
    const predictor = new AsyncBooster(peer.model);
    const calls = peer.rows.map((_, row) =>
      predictor.predict(values.slice(row * columns, (row + 1) * columns), columns, 'margin'),
    );
    await predictor.close();
    expect((await Promise.all(calls)).map(([margin]) => margin)).toEqual([...predict('margin')]);
  });

  it('leaves nothing of the last model in a reused handle', async () => {
    const first = new AsyncBooster(peer.model);
    await first.predict(values, columns, 'shap');
    await first.close();
    const rows = Float32Array.from({ length: 40 }, (_, i) => i);
    using matrix = new Matrix(rows, 1).set(
      'label',
      rows.map((value) => Number(value >= 20)),
    );
    using booster = Booster.create(matrix, { max_depth: 1 });
    booster.boost(matrix, 3);
    const second = new AsyncBooster(booster.save());
    expect(await second.predict(rows, 1, 'shap')).toEqual(booster.predict(matrix, 'shap'));
    await second.close();
  });

  it("passes on XGBoost's message from another thread, and carries on", async () => {
    const predictor = new AsyncBooster(peer.model);
    await expect(predictor.predict(new Float32Array(columns + 1), columns + 1, 'margin')).rejects.toThrow(
      /columns/i,
    );
    expect(await predictor.predict(values, columns, 'margin')).toEqual(predict('margin'));
    await predictor.close();
  });

  it.each([
    ['linux', 'arm64', 'cannot open shared object file', /apt install libxgboost0\. Tried libxgboost\.so:/],
    [
      'linux',
      'x64',
      'libgomp.so.1: cannot open shared object file',
      /apt install libgomp1.*xgboost_node\/lib/,
    ],
    [
      'darwin',
      'arm64',
      'Library not loaded: @rpath/libomp.dylib',
      /brew install libomp.*xgboost_node\/binary/,
    ],
    ['darwin', 'x64', 'no such file', /brew install xgboost\. Tried \/opt\/homebrew.*\/usr\/local/],
  ])('on a simulated %s %s whose loader says "%s", says what to install', (platform, arch, cause, advice) => {
    const script = `
      require.cache[require.resolve('koffi')] = { loaded: true, exports: { load() { throw new Error('${cause}'); } } };
      import('./dist/lib/preference-model/xgboost.js').then(({ xgboostLibrary }) => {
        Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } });
        try { xgboostLibrary(); } catch ({ message }) { console.log(message); }
      });`;
    const options = { cwd: join(import.meta.dirname, '../../..'), env: {}, encoding: 'utf8' };
    const { stdout } = spawnSync(process.execPath, ['--input-type=commonjs', '-e', script], options);
    expect(stdout).toMatch(advice);
    expect(stdout).toContain(cause);
  });
});
