import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const MOST_RETRIES = 5;
/** In seconds. Five such waits outlast the five minutes over which the hub counts requests. */
const LONGEST_WAIT = 60;

/** The commit that a default model is downloaded at, and the SHA-256 of its files. Other models follow `main`. */
const PINNED: Record<string, { revision: string; sha256: Record<string, string> } | undefined> = {
  'Xenova/all-MiniLM-L6-v2': {
    revision: '751bff37182d3f1213fa05d7196b954e230abad9',
    sha256: {
      'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
      'onnx/model_quantized.onnx': 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
      'onnx/model.onnx': '759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e',
    },
  },
};

/** Why these bytes cannot be that file, as when a proxy answers with its login page. */
function faultOf(repo: string, path: string, bytes: Buffer): string | undefined {
  const expected = PINNED[repo]?.sha256[path];
  if (expected) {
    const actual = createHash('sha256').update(bytes).digest('hex');
    return actual === expected ? undefined : `has the SHA-256 ${actual}, not ${expected}`;
  }
  // An ONNX file starts with the Protobuf tag of its version.
  if (path.endsWith('.onnx')) return bytes[0] === 0x08 ? undefined : 'is not ONNX';
  try {
    if (path.endsWith('.json')) JSON.parse(String(bytes));
    return undefined;
  } catch {
    return 'is not JSON';
  }
}

/** Plain requests, where the hub's own client would insist on ETags, which mirrors of the hub may not send. */
async function fetchFile(repo: string, path: string): Promise<Buffer> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const address = `${hub}/${repo}/resolve/${PINNED[repo]?.revision ?? 'main'}/${path}`;
  for (let retries = 0; ; retries++) {
    const response = await fetch(address, {
      headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
    });
    if (response.ok) return Buffer.from(await response.arrayBuffer());
    await response.body?.cancel();
    const { status, headers } = response;
    if (status !== 429 || retries === MOST_RETRIES) throw new Error(`the hub answered ${status} for ${path}`);
    // The hub gives the seconds as `t` in RateLimit, and proxies in Retry-After.
    const asked =
      headers.get('ratelimit')?.match(/\bt=(\d+)/) ?? headers.get('retry-after')?.match(/^(\d+)$/);
    await sleep(1000 * Math.min(Number(asked?.[1] ?? 2 ** retries), LONGEST_WAIT));
  }
}

async function download(repo: string, path: string, target: string): Promise<void> {
  const bytes = await fetchFile(repo, path);
  const fault = faultOf(repo, path, bytes);
  if (fault) throw new Error(`what the hub sent for ${path} (${bytes.length} bytes) ${fault}`);
  await mkdir(dirname(target), { recursive: true });
  // Several processes may download at once, and any may be killed: only whole files get the name.
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, bytes);
    await rename(partial, target);
  } finally {
    await rm(partial, { force: true });
  }
}

/**
 * The local path of one file of a model, which is a folder or a name on the Hugging Face hub. A file is
 * downloaded once; after that it needs no network, unless the cached copy is found damaged.
 */
export async function modelFile(model: string, path: string, cache?: string): Promise<string> {
  if (existsSync(model) || !HUB_NAME.test(model)) {
    if (!existsSync(join(model, path))) throw new Error(`there is no ${join(model, path)}`);
    return join(model, path);
  }
  const folder =
    cache ?? join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plumbline', 'models');
  const target = join(folder, model, path);
  const fault = existsSync(target) ? faultOf(model, path, await readFile(target)) : 'is not cached';
  if (!fault) return target;
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? ''))
    throw new Error(`${target} ${fault}, and HF_HUB_OFFLINE is set`);
  await download(model, path, target);
  return target;
}
