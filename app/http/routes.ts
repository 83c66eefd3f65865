import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { samplePairs } from '../../lib/evaluation/sample.ts';
import type { Batches, Context } from '../../operators/operator.ts';
import type { Retrainer } from '../../operators/retrain/retrain.ts';
import { scoredLine } from '../../operators/score/scored-line.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Side } from '../../schemas/rows.ts';
import { parseSampleOptions } from '../../schemas/sample.ts';
import type { Summary } from '../../schemas/summary/index.ts';
import type { InstantScorer } from '../../topologies/instant-scorer.ts';
import type { Incoming, Receipt } from '../../topologies/intake.ts';
import type { Runtime } from '../../topologies/runtime.ts';
import { readBody } from '../read/body.ts';
import { scrape } from '../scrape.ts';
import { Bodies } from './bodies.ts';

export interface Service {
  context: Context;
  /** Requests that come while the runtime is starting wait for it. */
  runtime: Promise<Runtime>;
  scorer: InstantScorer;
  simulated: boolean;
}

const PROMETHEUS_TEXT = 'text/plain; version=0.0.4; charset=utf-8';

async function retrainerOf({ runtime }: Service): Promise<Retrainer> {
  const { retrainer } = await runtime;
  if (retrainer) return retrainer;
  throw new PlumblineError('no-retrainer', 'This process does not run retrain, which holds the store.');
}

function addIntakeRoutes(server: FastifyInstance, service: Service, bodies: Bodies): void {
  const { config, metrics } = service.context;

  async function take(
    request: FastifyRequest,
    parse: (body: Buffer) => Promise<Incoming[]>,
  ): Promise<Receipt> {
    const { intake } = await service.runtime;
    intake.checkRoom();
    return bodies.read(request.raw, async (body) => {
      const records = await parse(body);
      if (records.length <= config.serve.bodyRecords) return intake.submit(records);
      const message = `The body has over ${config.serve.bodyRecords} records (serve.bodyRecords).`;
      throw new PlumblineError('body-too-large', message);
    });
  }

  server.post('/v1/records', async (request) => {
    const receipt = await take(request, (body) => readBody(body, config));
    if (receipt.read === 0) throw new PlumblineError('bad-request', 'The body holds no record.');
    return receipt;
  });

  for (const signal of ['traces', 'logs'] as const) {
    server.post(`/v1/${signal}`, async (request, reply) => {
      const { otlpReply, readOtlp } = await import('../read/otlp.ts');
      const type = request.headers['content-type'] ?? '';
      const { rejected, rejections } = await take(request, (body) => readOtlp(signal, body, type, config));
      const { contentType, body } = otlpReply(signal, type, rejected, rejections[0]?.reason ?? '');
      return reply.type(contentType).send(body);
    });
  }

  const describe = ({ system, quality, values }: Side): object => ({
    system,
    quality,
    metrics: Object.fromEntries(metrics.map(({ name }, m) => [name, values[m]])),
  });

  server.post('/v1/score', async (request) => {
    await service.runtime;
    const records = await bodies.read(request.raw, (body) => readBody(body, config));
    if (records.length !== 1)
      throw new PlumblineError('bad-request', `Send one comparison; the body holds ${records.length}.`);
    const row = await service.scorer.score(records[0]);
    if (row.kind === 'output') return { id: row.id, ...scoredLine(row), ...describe(row.a) };
    return { ...scoredLine(row), a: describe(row.a), b: describe(row.b as Side) };
  });
}

function addReadingRoutes(server: FastifyInstance, service: Service): void {
  const { config } = service.context;
  const summary = async (): Promise<Summary> => ({
    ...(await retrainerOf(service)).summary(),
    simulated: service.simulated,
  });

  server.get('/v1/summary', summary);

  server.get('/v1/sample', async (request) => {
    const options = parseSampleOptions(request.query);
    return samplePairs((await retrainerOf(service)).pairs(), config, options);
  });

  server.get('/metrics', async (_, reply) => {
    const { retrainer, meters } = await service.runtime;
    const text = await scrape({ summary: retrainer ? await summary() : undefined, meters });
    return reply.type(PROMETHEUS_TEXT).send(text);
  });

  server.get('/', async (_, reply) => {
    const { renderReport } = await import('../report/index.ts');
    const page = await renderReport(await summary(), { traceUrl: config.traceUrl, live: true });
    return reply.type('text/html; charset=utf-8').send(page);
  });
}

function addAdminRoutes(server: FastifyInstance, service: Service, bodies: Bodies): void {
  function action<Shape extends z.ZodRawShape>(
    name: string,
    shape: Shape,
    act: (retrainer: Retrainer, given: z.output<z.ZodObject<Shape>>) => Promise<Batches>,
  ): void {
    const schema = z.strictObject(shape);
    const parse = async (body: Buffer): Promise<z.output<typeof schema>> => {
      try {
        return schema.parse(JSON.parse(body.toString() || '{}'));
      } catch {
        throw new PlumblineError('bad-request', `Send a JSON object: {${Object.keys(shape).join(', ')}}.`);
      }
    };
    server.post(`/v1/admin/${name}`, async (request) => {
      const retrainer = await retrainerOf(service);
      const given = await bodies.read(request.raw, parse);
      await (await service.runtime).administer(() => act(retrainer, given));
      service.context.log.info({ action: name }, 'an administrator acted');
      return { done: name };
    });
  }

  const id = z.string().min(1).max(1000);
  const reason = z.string().max(1000).default('');
  action('accept', { incident: id, reason }, (retrainer, given) =>
    retrainer.accept(given.incident, given.reason),
  );
  action('pin', { model: id }, (retrainer, { model }) => retrainer.pin(model));
  action('unpin', {}, (retrainer) => retrainer.pin(null));
  action('delete', { id }, (retrainer, given) => retrainer.delete(given.id));
}

export function addRoutes(server: FastifyInstance, service: Service): void {
  const bodies = new Bodies(service.context.config.limits.bodyBytes);
  addIntakeRoutes(server, service, bodies);
  addReadingRoutes(server, service);
  addAdminRoutes(server, service, bodies);
}
