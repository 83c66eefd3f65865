import type { Config } from '../../schemas/config/index.ts';
import type { Method } from '../../schemas/config/summarize.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import type { Prompt } from '../../schemas/rows.ts';
import type { Encoder } from '../neural/encoder.ts';
import { rankByLead, rankByQuery, rankByTfidf } from './extract/rankings.ts';
import { rankByStars } from './extract/star.ts';
import type { TextGenerator } from './generate/generator.ts';
import { isRewrite, postprocess } from './postprocess/index.ts';
import { readSource, type Sentence, type Source } from './source.ts';

export interface Baseline {
  /** At most `words` words, the same each time. Empty when the source has no words or the budget is 0. */
  summarize(prompt: Prompt, words: number): Promise<string>;
  close(): Promise<void>;
}

type Summarize = (source: Source, words: number) => Promise<string>;
type Rank = (source: Source, words: number) => Sentence[] | Promise<Sentence[]>;

/** Registers a model to be closed with the baseline. */
type TrackModel = <Model extends { close(): unknown }>(model: Model) => Model;

async function openGenerator(config: Config): Promise<TextGenerator> {
  const { endpoint } = config.summarize;
  if (endpoint !== undefined)
    return (await import('./generate/endpoint.ts')).openEndpoint(endpoint, config.summarize);
  return (await import('./generate/onnx-generator.ts')).openOnnxGenerator(config);
}

async function openRanking(
  method: Exclude<Method, 'seq2seq' | 'ctrlsum'>,
  config: Config,
  track: TrackModel,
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
      const encoder = shared ?? track(await (await import('../neural/encoder.ts')).openEncoder(config));
      return (source, words) => rankByKMeans(source, words, encoder, clustered);
    }
    case 'supervised': {
      if (!trained) throw new PlumblineError('not-trained', 'The supervised method needs a trained file.');
      const { openClassifier } = await import('./learn/classifier.ts');
      const { rankByClassifier } = await import('./learn/supervised.ts');
      const classifier = track(await openClassifier(trained, method));
      return (source) => rankByClassifier(source, classifier);
    }
  }
}

async function openMethod(config: Config, track: TrackModel, encoder?: Encoder): Promise<Summarize> {
  const { baseline: method, summarize: settings } = config;
  if (method === undefined) throw new PlumblineError('bad-config', 'baseline names no method.');
  if (method !== 'seq2seq' && method !== 'ctrlsum') {
    const rank = await openRanking(method, config, track, encoder);
    const generator = settings.simplify.some(isRewrite) ? track(await openGenerator(config)) : null;
    return async (source, words) => postprocess(await rank(source, words), source, words, config, generator);
  }
  const { ctrlsum, seq2seq } = await import('./generate/abstract.ts');
  const generator = track(await openGenerator(config));
  if (method === 'seq2seq') return (source, words) => seq2seq(source, words, generator);
  const { openClassifier } = await import('./learn/classifier.ts');
  const tagger = settings.trained ? track(await openClassifier(settings.trained, method)) : null;
  return (source, words) => ctrlsum(source, words, generator, tagger, settings);
}

/** Opens the method that `config.baseline` names. `kmeans` loads an encoder unless it is given one. */
export async function openBaseline(config: Config, encoder?: Encoder): Promise<Baseline> {
  const models: { close(): unknown }[] = [];
  const track: TrackModel = (model) => {
    models.push(model);
    return model;
  };
  const close = async (): Promise<void> => {
    for (const model of models.splice(0)) await model.close();
  };
  const summarize = await openMethod(config, track, encoder).catch(async (error) => {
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
