import type { Context } from '../../operators/operator.ts';
import { entryLayout } from '../../schemas/arrow/layouts.ts';
import { Intake, type Sink } from '../intake.ts';
import type { Meter } from '../meter.ts';
import { openPipeline } from '../pipeline.ts';
import { Repeater } from '../repeater.ts';
import { dataFolder, type Runtime, type RuntimeListener, TICK } from '../runtime.ts';
import { Feeder, INBOX_STREAM } from './feeder.ts';
import { Inbox } from './inbox.ts';

/** HTTP → clean → the inbox, on disk → the rest of the pipeline → the store. */
export async function openEmbedded(context: Context, listener: RuntimeListener): Promise<Runtime> {
  // The store's lock guards the inbox too, so it comes first.
  const pipeline = await openPipeline(context, await dataFolder(context.config, 'store'), {
    published: ({ models }) => listener.models(entryLayout.rows(models)),
  });
  const { retrainer, meters } = pipeline;
  const inbox = await dataFolder(context.config, 'inbox')
    .then(Inbox.open)
    .catch(async (error): Promise<never> => {
      await pipeline.close();
      throw error;
    });
  const stored = retrainer.offsets().get(INBOX_STREAM) ?? 0;
  if (inbox.backlog.records > 0) context.log.info(inbox.backlog, 'resuming the inbox');

  const feeder = new Feeder(context, inbox, pipeline, stored);
  const sink: Sink = {
    origin: 'http',
    firstSequence: Math.max(stored, inbox.entries.at(-1)?.end ?? 0),
    backlog: inbox.backlog,
    hashOf: (id, kind) => retrainer.hashOf(id, kind) ?? inbox.hashOf(id, kind),
    append: (waves) => inbox.append(waves).then(() => feeder.wake()),
  };
  const intake = new Intake(context, sink, meters.get('clean') as Meter);
  const feeding = feeder.run().catch(listener.failed);
  const ticker = new Repeater(TICK, () => pipeline.tick(), listener.failed);

  return {
    intake,
    retrainer,
    trouble: null,
    get meters(): Runtime['meters'] {
      (meters.get('featurize') as Meter).lag = inbox.backlog.records;
      return meters;
    },
    administer: (change) => pipeline.command(change),
    async close(): Promise<void> {
      await intake.close();
      feeder.stop();
      await Promise.all([feeding, ticker.stop()]);
      await pipeline.close();
    },
  };
}
