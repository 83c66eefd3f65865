// npm runs this before the install scripts of our two optional packages. Both ship the libraries that we load, but
// their scripts do work that we have no use for, and when a script fails npm removes the whole package. So this copies
// what we load into dist/node_modules, where Node looks first. package.json ignores a failure here.
import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const AT_RISK: Record<string, { name: string; paths: string[] } | undefined> = {
  // Its script downloads CUDA libraries from NuGet, which a mirror of npm does not serve.
  'linux x64': {
    name: 'onnxruntime-node',
    paths: ['dist', 'bin/napi-v6/linux/x64', 'node_modules/onnxruntime-common'],
  },
  // Its script compiles a binding with node-gyp 9, which fails on Python 3.12 and later.
  'darwin arm64': { name: 'xgboost_node', paths: ['binary'] },
};

const dist = fileURLToPath(new URL('..', import.meta.url));
const atRisk = AT_RISK[`${process.platform} ${process.arch}`];
// A clone skips those scripts instead.
if (atRisk && dist.split(sep).includes('node_modules')) {
  const source = dirname(createRequire(import.meta.url).resolve(`${atRisk.name}/package.json`));
  for (const path of [...atRisk.paths, 'package.json'].filter((path) => existsSync(join(source, path))))
    cpSync(join(source, path), join(dist, 'node_modules', atRisk.name, path), { recursive: true });
}
