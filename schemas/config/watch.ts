import { z } from 'zod';
import { duration, oneOf, section } from './types.ts';

const points = z.number().gt(0).lt(1);

/** By default a time-out adapts to the usual gap between arrivals. One that the user sets is used as given. */
const timeOut = (what: string, least: string): z.ZodOptional<z.ZodType<number, string>> =>
  duration(least)
    .unwrap()
    .optional()
    .meta({
      description: `Raise \`stale\` after this long without ${what}.`,
      shownDefault: `${least}, or longer if they are sparse`,
    });

export const watchSettings = {
  watch: section({
    falseAlarms: z
      .number()
      .positive()
      .default(1)
      .describe('The false incidents allowed per `watch.per`, from all monitors together.'),
    per: oneOf('million-votes', 'month').describe(
      'The amount of traffic that `watch.falseAlarms` is counted over.',
    ),
    page: z
      .array(z.string())
      .default([])
      .describe(
        'Built-in metrics, or `scorer`, whose agreement incidents page, as those of your own scores do.',
      ),
    minDrop: points.default(0.03).describe('The smallest drop in agreement or AUC that opens an incident.'),
    minQualityDrop: points
      .default(0.03)
      .describe("The smallest drop in a system's predicted quality that opens an incident."),
    horizon: duration('7d').describe('Each monitor reports the smallest drop that it would catch this soon.'),
    stale: section({
      records: timeOut('records', '1h'),
      votes: timeOut('votes, or without thumbs and ratings', '6h'),
      metric: timeOut("one metric's values, while records keep coming", '1h'),
      refits: duration('1h').describe('Raise `stale` when new votes have waited this long for a refit.'),
    }),
  }),
};
