// Whether a reply with status 200 is a whole answer.
import type { FinishReason } from 'ai';
import { z } from 'zod';
import { LIMITS } from '../../program/limits.js';
import { brief, OVERSIZED } from './failure.js';
import { withoutThinking } from './thinking.js';
import type { RequestFailure } from './transport.js';

export interface Generated {
  readonly text: string;
  /** In the AI SDK's words, and in the provider's own. */
  readonly finishReason: FinishReason;
  readonly rawFinishReason: string | undefined;
  readonly body: unknown;
  /** Of the prompt and the answer together, by the server's count. */
  readonly totalTokens: number;
  /** Whether the answer is shorter than the request allowed. */
  readonly hadRoom: boolean;
}

/** What OpenAI-style servers say in place of "stop", such as eos_token or end_turn. */
const NATURAL_END = /^(eos|end|stop|complete)/i;
/** A context's size is a multiple of this, in practice. */
const CONTEXT_STEP = 1024;
const response = z.object({ object: z.literal('response'), status: z.string() });

/** Undefined if the model came to its own end. */
export function failureIn(generated: Generated): RequestFailure | undefined {
  const { text, finishReason, rawFinishReason, body, totalTokens, hadRoom } = generated;
  if (text.length > LIMITS.answerCharacters) return OVERSIZED;
  const status = response.safeParse(body).data?.status ?? 'completed';
  const reason = rawFinishReason ?? (status === 'completed' ? undefined : status);
  const why = reason === undefined || reason === 'stop' ? '' : ` (${brief(reason)})`;
  if (finishReason === 'content-filter')
    return { kind: 'declined', cause: `the model refused, or a content filter stopped it${why}` };
  // llama.cpp says only "length" when its context is full. A shorter prompt would leave the answer room.
  const isFull = hadRoom && totalTokens >= CONTEXT_STEP && (totalTokens + 1) % CONTEXT_STEP <= 2;
  if (finishReason === 'length' && (isFull || reason === 'model_context_window_exceeded'))
    return { kind: 'too long', cause: `the prompt and its answer filled the model's context of ${totalTokens} tokens` };
  const isBlank = withoutThinking(text).trim() === '';
  if (finishReason === 'length')
    return isBlank
      ? { kind: 'exhausted', cause: 'it used all of its tokens before it began to answer, so raise llm.context_tokens' }
      : { kind: 'cut off', cause: `its answer was cut off${why}, so raise llm.context_tokens or the server's limit` };
  // Some servers give no reason at all.
  const isEnded = reason === undefined ? finishReason === 'stop' || !isBlank : NATURAL_END.test(reason);
  if (!isEnded) return { kind: 'cut off', cause: `the server ended its answer early${why}` };
  return isBlank && text.trim() !== '' ? { kind: 'cut off', cause: 'it gave its thoughts and no answer' } : undefined;
}
