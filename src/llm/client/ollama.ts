// Ollama answers a prompt that is longer than its context, with status 200, after dropping the start of it. It drops
// the start too when the answer outgrows the context. Its OpenAI-style API has no way to prevent either, so the
// token counts of the reply must show it.
import { z } from 'zod';
import { probe } from './connection.js';
import type { Endpoint } from './endpoint.js';
import type { TokenUsage } from './transport.js';

const fingerprint = z.object({ system_fingerprint: z.literal('fp_ollama') });
const loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) });

/** A cut leaves as many tokens as the context holds, or half as many in later releases, give or take these few. */
const SLACK = 4;
/** Ollama's default contexts are powers of two, from this one up. */
const SMALLEST_DEFAULT = 2048;
/** The fewest characters that a token of code stands for, and the most that is usual. */
const CHARACTERS = { fewest: 2, usual: 4 };

export const isFromOllama = (body: unknown): boolean => fingerprint.safeParse(body).success;

/** The context with which the model is loaded. Undefined from an old release, or behind a gateway. */
export async function loadedContext({ baseUrl, model, key }: Endpoint): Promise<number | undefined> {
  const reply = await probe(`${baseUrl.replace(/\/v1$/, '')}/api/ps`, key);
  const { models = [] } = loaded.safeParse(await reply?.json().catch(() => undefined)).data ?? {};
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  return models.find(({ name }) => names.includes(name.toLowerCase()))?.context_length || undefined;
}

/** The context that a prompt of so many `characters` was cut to fit, or undefined if the model saw all of it. */
export function contextThatCut(
  characters: number,
  { inputTokens, outputTokens }: TokenUsage,
  { isOllama, context }: { readonly isOllama: boolean; readonly context?: number },
): number | undefined {
  const isAbout = (tokens: number): boolean => Math.abs(inputTokens - tokens) <= SLACK;
  if (context !== undefined) {
    const isHalved = isAbout(context / 2) && characters > CHARACTERS.fewest * context;
    return isHalved || isAbout(context) || inputTokens + outputTokens > context ? context : undefined;
  }
  // A gateway may hide the fingerprint. Then the count must also be too small for the text.
  const guess = 2 ** Math.round(Math.log2(inputTokens));
  const mayBeCut = isOllama || (guess >= SMALLEST_DEFAULT && characters > CHARACTERS.usual * inputTokens);
  return mayBeCut && guess >= SMALLEST_DEFAULT / 2 && isAbout(guess) ? guess : undefined;
}
