// The transport to a hosted model or a local server.
import type { generateText } from 'ai';
import { forResponses, isAzure } from './azure.js';
import { checkProxies, connectionTo, probe, withoutKey } from './connection.js';
import { failureIn } from './finish-reason.js';
import { type Endpoint, nameOf } from './endpoint.js';
import { failureFrom, missingKey } from './failure.js';
import { contextThatCut, isFromOllama, loadedContext } from './ollama.js';
import {
  type RequestFailure,
  type ModelReply,
  type ModelRequest,
  type Transport,
  tokensIn,
  type TokenUsage,
} from './transport.js';

type SdkCall = Pick<Parameters<typeof generateText>[0], 'model' | 'maxOutputTokens' | 'providerOptions'>;

/** How OpenAI and Azure say that a model is not served by chat completions, or not with `max_tokens`. */
const WANTS = {
  responses:
    /v1\/responses|Responses API|not a chat model|chatCompletion operation does not work|OperationNotSupported/i,
  completionTokens: /\bmax_tokens\b.{0,60}(not supported|unsupported).{0,60}\bmax_completion_tokens/i,
};

async function callFor(endpoint: Endpoint, maxOutputTokens: number): Promise<SdkCall> {
  const [{ provider, model, api }, options] = [endpoint, connectionTo(endpoint)];
  if (provider === 'anthropic')
    return { maxOutputTokens, model: (await import('@ai-sdk/anthropic')).createAnthropic(options)(model) };
  if (provider === 'google')
    return { maxOutputTokens, model: (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(model) };
  if (provider === 'compatible' && api === 'chat') {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return { maxOutputTokens, model: createOpenAICompatible({ ...options, name: provider })(model) };
  }
  const openai = (await import('@ai-sdk/openai')).createOpenAI(options);
  if (api === 'responses')
    return { maxOutputTokens, model: openai.responses(model), providerOptions: { openai: { store: false } } };
  // OpenAI stores a new account's chat completions too. Azure does not, and its older versions reject the field.
  const storing = provider === 'openai' && !isAzure(endpoint) ? { store: false } : {};
  return api === 'chat'
    ? { model: openai.chat(model), maxOutputTokens, providerOptions: { openai: storing } }
    : { model: openai.chat(model), providerOptions: { openai: { ...storing, maxCompletionTokens: maxOutputTokens } } };
}

/** The form of the API that an error asks for. A name does not tell, since a deployment may be called anything. */
function askedFor(endpoint: Endpoint, errorBody: string): Endpoint | undefined {
  const { provider, api } = endpoint;
  if (provider === 'anthropic' || provider === 'google' || api === 'responses') return undefined;
  if (WANTS.responses.test(errorBody)) return forResponses(endpoint);
  return api === 'chat' && WANTS.completionTokens.test(errorBody) ? { ...endpoint, api: 'reasoning chat' } : undefined;
}

/** A hosted model or a local server, through the AI SDK. The key goes into requests, and is struck from all that comes back. */
export class Provider implements Transport {
  readonly name: string;
  readonly identity: string;
  #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    checkProxies();
    this.#endpoint = endpoint;
    this.name = nameOf(endpoint);
    this.identity = `${this.name} at ${endpoint.baseUrl}`;
  }

  async isUp(): Promise<boolean> {
    const reply = await probe(`${this.#endpoint.baseUrl}/models`);
    await reply?.body?.cancel().catch(() => {});
    // It was sent no key.
    return [200, 401, 403].includes(reply?.status ?? 0);
  }

  private async cutPrompt(characters: number, usage: TokenUsage, body: unknown): Promise<RequestFailure | undefined> {
    const [endpoint, isOllama] = [this.#endpoint, isFromOllama(body)];
    if (!isOllama && endpoint.provider !== 'compatible') return undefined;
    const context = isOllama ? await loadedContext(endpoint) : undefined;
    const contextTokens = contextThatCut(characters, usage, { isOllama, context });
    if (contextTokens === undefined) return undefined;
    const remedy = 'in Ollama, raise OLLAMA_CONTEXT_LENGTH';
    const cause = `the server cut a prompt to fit a context of ${contextTokens} tokens (${remedy})`;
    return { kind: 'too long', cause, contextTokens };
  }

  async send(request: ModelRequest, abortSignal: AbortSignal): Promise<ModelReply> {
    const [endpoint, { system, prompt, maxOutputTokens }] = [this.#endpoint, request];
    const keyless = missingKey(endpoint);
    if (keyless) return keyless;
    const { APICallError, generateText } = await import('ai');
    // Its warnings would go to the console, where `--json` and MCP need a clean stream.
    globalThis.AI_SDK_LOG_WARNINGS = false;
    try {
      const call = await callFor(endpoint, maxOutputTokens);
      const result = await generateText({ ...call, system, prompt, abortSignal, maxRetries: 0 });
      const { text, finishReason, rawFinishReason, response } = result;
      const counted = { inputTokens: result.usage.inputTokens ?? 0, outputTokens: result.usage.outputTokens ?? 0 };
      const usage = {
        inputTokens: counted.inputTokens || tokensIn(system + prompt),
        outputTokens: counted.outputTokens || tokensIn(text),
      };
      const failure =
        (await this.cutPrompt(system.length + prompt.length, counted, response.body)) ??
        failureIn({
          ...{ text, finishReason, rawFinishReason, body: response.body },
          totalTokens: counted.inputTokens + counted.outputTokens,
          hadRoom: counted.outputTokens < maxOutputTokens,
        });
      return failure
        ? { ...failure, cause: withoutKey(endpoint, failure.cause), usage }
        : { kind: 'answer', text: withoutKey(endpoint, text), ...usage };
    } catch (error) {
      const isRejected = APICallError.isInstance(error) && [400, 404].includes(error.statusCode ?? 0);
      const other = isRejected ? askedFor(endpoint, error.responseBody ?? '') : undefined;
      if (!other) return failureFrom(endpoint, error, abortSignal.aborted);
      // A concurrent request may have learned it already.
      if (this.#endpoint === endpoint) this.#endpoint = other;
      return this.send(request, abortSignal);
    }
  }
}
