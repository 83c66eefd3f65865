import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../support/cli.ts';
import { ROOT } from '../support/generated.ts';

/** Runs the script in a package at `place`, then removes the optional package as npm does after a failed script. */
function install(place, name, platform, arch) {
  const project = scratch();
  const folder = join(project, place);
  const script = join(folder, 'dist/app/preinstall.js');
  cpSync(join(ROOT, 'dist/app/preinstall.js'), script);
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
  mkdirSync(join(project, 'node_modules'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules', name), join(project, 'node_modules', name));
  const simulate = `Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } })`;
  execFileSync(process.execPath, ['-e', `${simulate}; import('./dist/app/preinstall.js')`], { cwd: folder });
  rmSync(join(project, 'node_modules', name));
  return { folder, resolve: createRequire(script).resolve };
}

it.each([
  ['linux', 'x64', 'onnxruntime-node', 'bin/napi-v6/linux/x64/onnxruntime_binding.node'],
  ['darwin', 'arm64', 'xgboost_node', 'binary/libxgboost.dylib'],
])('on a simulated %s %s, the library of %s outlives its package', (platform, arch, name, library) => {
  const { folder, resolve } = install('node_modules/plumbline', name, platform, arch);
  expect(resolve(`${name}/${library}`)).toContain(join(folder, 'dist'));
});

it('copies nothing in a clone', () => {
  const { folder } = install('clone', 'onnxruntime-node', 'linux', 'x64');
  expect(existsSync(join(folder, 'dist/node_modules'))).toBe(false);
});
