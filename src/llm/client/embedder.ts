// Embeddings, from a provider or from a model on this machine. Each text's vector is kept on disk.
import type { EmbeddingModel } from 'ai';
import { z } from 'zod';
import { contentId } from '../../program/content-id.js';
import { JobError, messageOf, UsageError } from '../../system/errors.js';
import { AnswerCache } from './answer-cache.js';
import { type Clock, REAL_CLOCK } from './clock.js';
import { checkProxies, connectionTo, download } from './connection.js';
import { type Endpoint, endpointOf, endpointsFrom, type ModelFlags, sharedAddress } from './endpoint.js';
import { causesOf, failureFrom, missingKey } from './failure.js';
import { Retrier } from './retry.js';
import type { RequestFailure } from './transport.js';

/** Once `signal` has aborted, a text that is not in the cache gets an empty vector. */
export type Embedder = (texts: readonly string[], signal?: AbortSignal) => Promise<number[][]>;

export interface EmbeddingFlags extends ModelFlags {
  readonly embeddings?: string;
  readonly embeddingsUrl?: string;
}

const LOCAL = 'local:';
const TRANSFORMERS = '@huggingface/transformers';
const AT_ONCE = 32;
const SECONDS = 120;

/** The part of that package which is used here. */
interface Transformers {
  readonly env: { fetch: typeof fetch };
  pipeline(
    task: 'feature-extraction',
    model: string,
    options: { local_files_only: boolean },
  ): Promise<(texts: string[], options: { pooling: 'mean' }) => Promise<{ tolist(): number[][] }>>;
}

async function onThisMachine(model: string, isOffline: boolean): Promise<Embedder> {
  const transformers = (await import(TRANSFORMERS).catch(() => {
    throw new JobError(
      `A local embedding model needs the npm package ${TRANSFORMERS}.`,
      `Install it beside Holdfast, with ONNXRUNTIME_NODE_INSTALL=skip npm install ${TRANSFORMERS}@4.`,
    );
  })) as Transformers;
  transformers.env.fetch = download;
  const extract = await transformers.pipeline('feature-extraction', model, { local_files_only: isOffline });
  return async (texts) => (await extract([...texts], { pooling: 'mean' })).tolist();
}

async function modelAt(endpoint: Endpoint): Promise<EmbeddingModel> {
  const [{ provider, model }, options] = [endpoint, connectionTo(endpoint)];
  if (provider === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options).embedding(model);
  if (provider === 'google') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options).embedding(model);
  return (await import('@ai-sdk/openai-compatible'))
    .createOpenAICompatible({ ...options, name: provider })
    .embeddingModel(model);
}

async function atProvider(endpoint: Endpoint, isOffline: boolean, clock: Clock): Promise<Embedder> {
  if (isOffline) throw new JobError('The cache lacks some embeddings.', 'Run once without --offline.');
  const keyless = missingKey(endpoint);
  if (keyless) throw new Error(keyless.cause);
  const [{ embedMany }, model] = await Promise.all([import('ai'), modelAt(endpoint)]);
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const retrier = new Retrier(SECONDS, clock);
  return async (texts, signal = new AbortController().signal) => {
    const attempt = async (): Promise<{ kind: 'answer'; vectors: number[][] } | RequestFailure> => {
      const timer = AbortSignal.timeout(SECONDS * 1000);
      const call = { model, values: [...texts], maxRetries: 0, abortSignal: AbortSignal.any([timer, signal]) };
      try {
        return { kind: 'answer', vectors: (await embedMany(call)).embeddings };
      } catch (error) {
        return failureFrom(endpoint, error, timer.aborted);
      }
    };
    const reply = await retrier.run(attempt, signal);
    if (!reply || signal.aborted) return [];
    if (reply.kind !== 'answer') throw new Error(reply.cause);
    if (reply.vectors.length !== texts.length) throw new Error('it did not give one vector for each text');
    return reply.vectors;
  };
}

function vectorIn(stored: string | undefined): number[] | undefined {
  return z.array(z.number()).min(1).safeParse(stored?.split(',').map(Number)).data;
}

/** Undefined unless a flag names a model. Nothing is loaded or sent until a text is not in the cache. */
export function embedderFrom(flags: EmbeddingFlags, clock: Clock = REAL_CLOCK): Embedder | undefined {
  const { embeddings: typed, embeddingsUrl, offline = false } = flags;
  if (typed === undefined && embeddingsUrl !== undefined)
    throw new UsageError('--embeddings-url needs a model.', 'Name one with --embeddings PROVIDER:NAME.');
  if (typed === undefined) return undefined;
  if (!/^(local|openai|google|compatible):\S/.test(typed))
    throw new UsageError(
      `--embeddings ${typed} is not written as PROVIDER:NAME.`,
      'The providers are local, openai, google and compatible.',
    );
  const { cheap, strong } = endpointsFrom(flags, process.env) ?? {};
  const address = embeddingsUrl ?? (cheap && sharedAddress(cheap, typed)) ?? (strong && sharedAddress(strong, typed));
  if (typed.startsWith('compatible:') && address === undefined)
    throw new UsageError(
      'A compatible server has no usual address.',
      'Give it, such as --embeddings-url http://127.0.0.1:8080/v1.',
    );
  checkProxies();
  const endpoint = typed.startsWith(LOCAL) ? undefined : endpointOf(typed, address, process.env);
  const cache = new AnswerCache(`embeddings of ${typed} at ${endpoint?.baseUrl}`);
  let opened: Promise<Embedder> | undefined;
  const embed: Embedder = async (texts, signal) => {
    try {
      opened ??= endpoint ? atProvider(endpoint, offline, clock) : onThisMachine(typed.slice(LOCAL.length), offline);
      return await (await opened)(texts, signal);
    } catch (error) {
      if (error instanceof JobError) throw error;
      throw new JobError(
        `The embedding model ${typed} cannot be used: ${causesOf(error).map(messageOf).join(': ')}`,
        'Correct that, or leave out --embeddings.',
      );
    }
  };
  return async (texts, signal) => {
    const known = new Map(texts.map((text) => [text, vectorIn(cache.read(contentId(text)))]));
    const missing = [...known].flatMap(([text, vector]) => (vector ? [] : [text]));
    for (let start = 0; start < missing.length; start += AT_ONCE) {
      const some = missing.slice(start, start + AT_ONCE);
      for (const [index, vector] of (await embed(some, signal)).entries()) {
        known.set(some[index] ?? '', vector);
        await cache.write(contentId(some[index]), 'embedding', '', vector.join());
      }
    }
    return texts.map((text) => known.get(text) ?? []);
  };
}
