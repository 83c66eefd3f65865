import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** A hub that stops answering must not hold a start-up for ever. */
const ANSWER_TIMEOUT = 30_000;

async function fetchOrGiveUp(...[address, options]: Parameters<typeof fetch>): Promise<Response> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new Error('the hub did not answer')), ANSWER_TIMEOUT);
  try {
    return await fetch(address, { ...options, signal: controller.signal });
  } finally {
    clearTimeout(timer);
  }
}

async function download(repo: string, path: string, target: string): Promise<void> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new Error(`${target} is not cached, and HF_HUB_OFFLINE is set`);
  }
  const { downloadFile } = await import('@huggingface/hub');
  const { HF_ENDPOINT: hubUrl, HF_TOKEN: accessToken } = process.env;
  const file = await downloadFile({ repo, path, hubUrl, accessToken, xet: false, fetch: fetchOrGiveUp });
  if (file === null) throw new Error(`the hub has no ${path} for it`);
  await mkdir(dirname(target), { recursive: true });
  // Several processes may download at once, and any may be killed: only whole files get the name.
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, file.stream());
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
