import type { Config } from '../../schemas/config/index.ts';
import type { Method } from '../../schemas/config/summarize.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Prompt } from '../../schemas/rows.ts';
import type { Encoder } from '../neural/encoder.ts';
import { rankByLead, rankByQuery, rankByTfidf } from './extract/rankings.ts';
import { rankByStars } from './extract/star.ts';
import { finish, isRewrite } from './finish/index.ts';
import type { Writer } from './generate/writer.ts';
import { readSource, type Sentence, type Source } from './source.ts';

export interface Baseline {
  /** At most `words` words, the same each time. Empty when the source has no words or the budget is 0. */
  summarize(prompt: Prompt, words: number): Promise<string>;
  close(): Promise<void>;
}

type Summarize = (source: Source, words: number) => Promise<string>;
type Rank = (source: Source, words: number) => Sentence[] | Promise<Sentence[]>;

/** Notes a model to be closed with the baseline. */
type Own = <Model extends { close(): unknown }>(model: Model) => Model;

async function openWriter(config: Config): Promise<Writer> {
  const { endpoint } = config.summarize;
  if (endpoint !== undefined)
    return (await import('./generate/endpoint.ts')).openEndpoint(endpoint, config.summarize);
  return (await import('./generate/onnx-writer.ts')).openOnnxWriter(config);
}

async function openRanking(
  method: Exclude<Method, 'seq2seq' | 'ctrlsum'>,
  config: Config,
  own: Own,
  shared?: Encoder,
): Promise<Rank> {
  const { star, clustered, trained } = config.summarize;
  switch (method) {
    case 'lead':
      return rankByLead;
    case 'tfidf':
      return rankByTfidf;
    case 'query':
      return (source) => rankByQuery(source);
    case 'query-ngram':
      return (source) => rankByQuery(source, 3);
    case 'star':
      return (source) => rankByStars(source, star, clustered);
    case 'kmeans': {
      const { rankByKMeans } = await import('./extract/kmeans.ts');
      const encoder = shared ?? own(await (await import('../neural/encoder.ts')).openEncoder(config));
      return (source, words) => rankByKMeans(source, words, encoder, clustered);
    }
    case 'supervised': {
      if (!trained) throw new PlumblineError('not-trained', 'The supervised method needs a trained file.');
      const { openClassifier } = await import('./learn/classifier.ts');
      const { rankByClassifier } = await import('./learn/supervised.ts');
      const classifier = own(await openClassifier(trained, method));
      return (source) => rankByClassifier(source, classifier);
    }
  }
}

async function openMethod(config: Config, own: Own, encoder?: Encoder): Promise<Summarize> {
  const { baseline: method, summarize: settings } = config;
  if (method === undefined) throw new PlumblineError('bad-config', 'baseline names no method.');
  if (method !== 'seq2seq' && method !== 'ctrlsum') {
    const rank = await openRanking(method, config, own, encoder);
    const writer = settings.simplify.some(isRewrite) ? own(await openWriter(config)) : null;
    return async (source, words) => finish(await rank(source, words), source, words, config, writer);
  }
  const { ctrlsum, seq2seq } = await import('./generate/abstract.ts');
  const writer = own(await openWriter(config));
  if (method === 'seq2seq') return (source, words) => seq2seq(source, words, writer);
  const { openClassifier } = await import('./learn/classifier.ts');
  const tagger = settings.trained ? own(await openClassifier(settings.trained, method)) : null;
  return (source, words) => ctrlsum(source, words, writer, tagger, settings);
}

/** Opens the method that `config.baseline` names. `kmeans` loads an encoder unless it is lent one. */
export async function openBaseline(config: Config, encoder?: Encoder): Promise<Baseline> {
  const models: { close(): unknown }[] = [];
  const own: Own = (model) => {
    models.push(model);
    return model;
  };
  const close = async (): Promise<void> => {
    for (const model of models.splice(0)) await model.close();
  };
  const summarize = await openMethod(config, own, encoder).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    async summarize(prompt, words): Promise<string> {
      const source = readSource(prompt);
      return source.sentences.length > 0 && words >= 1 ? summarize(source, Math.floor(words)) : '';
    },
    close,
  };
}
