import type { LanguageModel } from 'ai';
import { LIMITS } from '../program/limits.js';
import { plural } from '../program/words.js';
import { type Endpoint, nameOf, PROVIDERS } from './endpoint.js';
import { httpFailure, networkFailure } from './failure.js';
import { type Reply, type Request, type Transport, tokensIn } from './transport.js';

const TOO_LONG = {
  kind: 'rejected',
  cause: `its answer is longer than ${plural(LIMITS.answerCharacters, 'character')}`,
} as const;
/** A shorter one is a placeholder such as "none", which may well occur in an answer. */
const SHORTEST_SECRET = 6;

/**
 * Node's own fetch gives up after five minutes with no answer, whatever the settings allow a slow local model.
 * A redirect is not followed, since the key would go with it.
 */
const patientFetch: typeof fetch = async (input, init) => {
  const { Agent, fetch: send } = await import('undici');
  const dispatcher = new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    pipelining: 0,
    maxResponseSize: LIMITS.replyBytes,
  });
  return (send as unknown as typeof fetch)(input, { ...init, redirect: 'manual', dispatcher } as RequestInit);
};

const isOversized = (error: unknown): boolean =>
  error instanceof Error && (error.name === 'ResponseExceededMaxSizeError' || isOversized(error.cause));

export function connectionTo({ baseUrl, key }: Endpoint): { baseURL: string; apiKey?: string; fetch: typeof fetch } {
  return { baseURL: baseUrl, apiKey: key, fetch: patientFetch };
}

export function withoutKey({ key = '' }: Endpoint, text: string): string {
  return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, '[key]');
}

async function languageModel(endpoint: Endpoint): Promise<LanguageModel> {
  const [{ provider, model }, options] = [endpoint, connectionTo(endpoint)];
  switch (provider) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options).chat(model);
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)(model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(model);
    case 'compatible':
      return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ ...options, name: provider })(model);
  }
}

/** A hosted model or a local server, through the AI SDK. The key goes into requests, and is struck from all that comes back. */
export class Provider implements Transport {
  readonly name: string;
  readonly identity: string;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.name = nameOf(endpoint);
    this.identity = `${this.name} at ${endpoint.baseUrl}`;
  }

  async send({ system, prompt, maxOutputTokens }: Request, abortSignal: AbortSignal): Promise<Reply> {
    const endpoint = this.#endpoint;
    if (!endpoint.key && endpoint.provider !== 'compatible')
      return { kind: 'refused', cause: `there is no API key in ${PROVIDERS[endpoint.provider].keys[0]}` };
    const { APICallError, generateText } = await import('ai');
    // Its warnings would go to the console, where `--json` and MCP need a clean stream.
    globalThis.AI_SDK_LOG_WARNINGS = false;
    const estimate = tokensIn(system + prompt);
    try {
      const model = await languageModel(endpoint);
      const {
        text,
        usage: counted,
        finishReason,
      } = await generateText({ model, system, prompt, maxOutputTokens, abortSignal, maxRetries: 0 });
      const usage = {
        inputTokens: counted.inputTokens || estimate,
        outputTokens: counted.outputTokens || tokensIn(text),
      };
      if (text.length > LIMITS.answerCharacters) return { ...TOO_LONG, usage };
      if (finishReason !== 'length' || text.trim() !== '')
        return { kind: 'answer', text: withoutKey(endpoint, text), ...usage };
      return {
        kind: 'exhausted',
        cause: `it used all of its ${maxOutputTokens} tokens before it began to answer, so raise llm.context_tokens`,
        usage,
      };
    } catch (error) {
      const message = withoutKey(endpoint, error instanceof Error ? error.message : String(error));
      if (isOversized(error)) return TOO_LONG;
      if (abortSignal.aborted)
        return { ...networkFailure(endpoint, message, true), usage: { inputTokens: estimate, outputTokens: 0 } };
      if (!APICallError.isInstance(error) || error.statusCode === undefined)
        return networkFailure(endpoint, message, false);
      const { statusCode: status, responseBody: body = '', responseHeaders: headers = {} } = error;
      return httpFailure(endpoint, { status, message, body, headers });
    }
  }
}
