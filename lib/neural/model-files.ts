import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

async function download(repo: string, path: string, target: string): Promise<void> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new Error(`${target} is not cached, and HF_HUB_OFFLINE is set`);
  }
  // One request, where the hub's own client would insist on ETags, which mirrors of the hub may not send.
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const address = `${(HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')}/${repo}/resolve/main/${path}`;
  const response = await fetch(address, { headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {} });
  if (!response.ok || response.body === null) {
    await response.body?.cancel();
    throw new Error(`the hub answered ${response.status} for ${path}`);
  }
  await mkdir(dirname(target), { recursive: true });
  // Several processes may download at once, and any may be killed: only whole files get the name.
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, response.body);
    await rename(partial, target);
  } finally {
    await rm(partial, { force: true });
  }
}

/**
 * The local path of one file of a model, which is a folder or a name on the Hugging Face hub. A file is
 * downloaded once; after that it needs no network.
 */
export async function modelFile(model: string, path: string, cache?: string): Promise<string> {
  if (existsSync(model) || !HUB_NAME.test(model)) {
    if (!existsSync(join(model, path))) throw new Error(`there is no ${join(model, path)}`);
    return join(model, path);
  }
  const folder =
    cache ?? join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plumbline', 'models');
  const target = join(folder, model, path);
  if (!existsSync(target)) await download(model, path, target);
  return target;
}
