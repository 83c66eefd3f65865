// Our side of `npm run bench`, where it is not a command. Usage: ours.js WORK INPUT. It runs compiled, on
// the built package, so that no TypeScript loader is timed with it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const built = (path: string) => import(`#built/${path}.js`);
const linesOf = (path: string) => readFileSync(path, 'utf8').trimEnd().split('\n');

/** The embedded pipeline as far as one operator. */
async function upTo(last: string, profile: string, path: string) {
  const [{ parseConfig }, { createContext }, { topologyFor }, { replay }, { readRecords }] =
    await Promise.all(
      [
        'schemas/config/parse',
        'topologies/context',
        'topologies/graph',
        'topologies/embedded/replay',
        'app/read/index',
      ].map(built),
    );
  const context = await createContext(parseConfig({ profile }), {
    replay: true,
    log: { ...console, info() {} },
  });
  const { nodes, topics } = topologyFor(context);
  const topology = { topics, nodes: nodes.slice(0, nodes.findIndex(({ name }) => name === last) + 1) };
  const rows = readRecords([path], context.config);
  return replay(context, tmpdir(), rows, { topology, refit: false }, ({ meters }) => meters.get(last).rows);
}

/** One thread of the bare runtime: it takes the next window until none is left. */
async function runWindows({ weights, windows, next }) {
  const { api } = await (await built('lib/neural/onnx')).loadOnnxRuntime();
  const session = await api.InferenceSession.create(weights, { intraOpNumThreads: 1, interOpNumThreads: 1 });
  for (let i = Atomics.add(next, 0, 1); i < windows.length; i = Atomics.add(next, 0, 1)) {
    const tensor = (values) => new api.Tensor('int64', values, [1, values.length]);
    await session.run({
      input_ids: tensor(BigInt64Array.from(windows[i], BigInt)),
      attention_mask: tensor(new BigInt64Array(windows[i].length).fill(1n)),
      token_type_ids: tensor(new BigInt64Array(windows[i].length)),
    });
  }
}

const WORK = {
  featurize: (path) => upTo('featurize', 'standard', path),
  score: (path) => upTo('score', 'fast', path),

  async onnx(path) {
    const job = { ...JSON.parse(readFileSync(path, 'utf8')), next: new Int32Array(new SharedArrayBuffer(4)) };
    const threads = Array.from(
      { length: availableParallelism() },
      () => new Worker(import.meta.filename, { workerData: job }),
    );
    await Promise.all(threads.map((thread) => once(thread, 'exit')));
    return job.records;
  },

  async overlap(path) {
    const { bleu, rouge } = await built('app/library');
    const lines = linesOf(path);
    for (const line of lines) {
      const [text, references] = JSON.parse(line);
      rouge(text, references);
      bleu(text, references);
    }
    return lines.length;
  },

  async library(path) {
    const { computeMetrics } = await built('app/library');
    return (
      await computeMetrics(
        linesOf(path).map((line) => JSON.parse(line)),
        { profile: 'fast' },
      )
    ).length;
  },

  async refit(folder) {
    const [{ parseConfig }, { fitWindows }, { starterModel }] = await Promise.all(
      ['schemas/config/parse', 'lib/preference-model/fit/index', 'lib/preference-model/model-file'].map(
        built,
      ),
    );
    const { metrics, labels, requests } = JSON.parse(readFileSync(`${folder}/job.json`, 'utf8'));
    const values = new Float32Array(readFileSync(`${folder}/values.f32`).buffer);
    const none = new Map();
    const side = (i) => ({
      values: values.subarray(i * metrics.length, (i + 1) * metrics.length),
      scores: none,
      isReference: false,
    });
    const votes = labels.map((label, i) => ({
      id: String(i),
      request: requests[i],
      time: i,
      a: side(2 * i),
      b: side(2 * i + 1),
      choice: label ? 'a' : 'b',
      targeted: false,
    }));
    const { segments } = await fitWindows({
      config: parseConfig({ profile: 'fast', search: { trials: 0 } }),
      metrics,
      evidence: { votes, opinions: [], systems: none, scores: [] },
      segments: new Map([['all', votes]]),
      scoring: starterModel(metrics),
      state: null,
      thorough: true,
      replay: true,
      time: 0,
    });
    return segments.all.fitVotes;
  },
};

if (isMainThread) console.log(await WORK[process.argv[2]](process.argv[3]));
else await runWindows(workerData);
