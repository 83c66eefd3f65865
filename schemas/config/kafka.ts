import { z } from 'zod';
import { count, duration, flag, optionalText, positive, section } from './types.ts';

const topicName = z
  .string()
  .regex(/^[\w.-]{1,200}$/, { error: 'expected letters, digits, dots, dashes and underscores' });

export const kafkaSettings = {
  kafka: section({
    brokers: z
      .array(z.string().regex(/^[^\s/:]+:\d{1,5}$/, { error: 'expected host:port' }))
      .default([])
      .describe('Brokers, as `host:port`. Setting this selects the Kafka runtime.'),
    prefix: topicName.default('plumbline').describe('The prefix of each topic and consumer group.'),
    inputs: z.array(topicName).default([]).describe('Topics of JSON records to read besides `records`.'),
    jsonScores: flag.describe('Also write each score as JSON, to `scored-json`.'),
    partitions: count(6).describe(
      'Partitions of a new topic, and so the most copies of an operator that get work.',
    ),
    replicas: positive.optional().describe('Replicas of a new topic. Unset: 3, or every broker if fewer.'),
    retention: duration('7d').describe(
      'How long a new topic keeps messages, and so how far back a lost store can be rebuilt.',
    ),
    messageBytes: count(8_000_000).describe(
      'The largest message that a new topic takes. A model is one message.',
    ),
    sessionTimeout: duration('15s').describe(
      'How long a process may be unresponsive before its partitions are reassigned.',
    ),
    tls: section({
      enabled: flag.describe('Connect with TLS. Naming a file below implies it.'),
      ca: optionalText.describe("A PEM file of authorities to trust, in place of Node's own."),
      cert: optionalText.describe("A PEM file with the client's certificate, for mutual TLS."),
      key: optionalText.describe('A PEM file with its private key.'),
    }),
    sasl: section({
      mechanism: z
        .enum(['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer'])
        .optional()
        .describe('How to log in to the brokers.'),
      username: optionalText.describe('The name to log in with; for OAuth, the client id.'),
      password: optionalText.describe('Its password or client secret; best given as a variable.'),
      tokenEndpoint: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe('For `oauthbearer`: the URL that gives out tokens.'),
      scope: optionalText.describe('The scope to ask it for.'),
      extensions: z
        .array(z.string().regex(/^[A-Za-z]+=[ -~]+$/, { error: 'expected name=value' }))
        .default([])
        .describe('SASL extensions to send with the token, as `name=value`.'),
    }),
  }),
};
