// What passes between the client and a model, whoever that is.

/** Programs may go to a cheap model, and all that needs judgement to a strong one. */
export type Tier = 'cheap' | 'strong';

/** Where a model is, and how it is asked. */
export interface ModelAddress {
  readonly model: string;
  readonly baseUrl: string;
  /** Azure's `api-version`. */
  readonly apiVersion: string | undefined;
  /** Of an OpenAI-style server. `reasoning chat` is chat completions with `max_completion_tokens`. */
  readonly api: 'chat' | 'reasoning chat' | 'responses';
  readonly key: string | undefined;
}

export interface ModelRequest {
  /** The name of the template that it was made from. */
  readonly task: string;
  readonly system: string;
  readonly prompt: string;
  readonly maxOutputTokens: number;
}

export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface RequestFailure {
  /**
   * - refused: the key, the model or the address is wrong, or the server is gone, so no later request will do better
   * - unreachable: the connection failed before any reply, or a gateway's did
   * - busy: a rate limit, an overloaded server, or a model that is still loading
   * - timed out: the reply did not come in time
   * - broken: the server's own fault, or a reply that is not in its format
   * - too long: the request does not fit the model's context
   * - exhausted: the model needs more output tokens before it begins to answer
   * - cut off: the answer is not whole
   * - declined: the model refused, or a content filter stopped the prompt or the answer
   * - rejected: this one request was not accepted
   */
  readonly kind:
    | 'refused'
    | 'unreachable'
    | 'busy'
    | 'timed out'
    | 'broken'
    | 'too long'
    | 'exhausted'
    | 'cut off'
    | 'declined'
    | 'rejected';
  readonly cause: string;
  /** How long the server asks to be left alone. */
  readonly waitSeconds?: number;
  /** What it may be billed as all the same. */
  readonly usage?: TokenUsage;
  /** The model may have written all that it was allowed to, and no count came back. */
  readonly isUncounted?: boolean;
  /** The context to which the server cut the prompt. */
  readonly contextTokens?: number;
}

export type ModelReply = ({ readonly kind: 'answer'; readonly text: string } & TokenUsage) | RequestFailure;

/** Where requests go: a provider, a coding agent, or the recorder of a dry run. */
export interface Transport {
  /** As the user names it, such as `openai:NAME`. */
  readonly name: string;
  /** What tells its answers from those of any other. Absent if they must not be cached. */
  readonly identity?: string;
  /** One attempt. It does not throw. */
  send(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
  /** Tells a slow model from a server that is down. */
  isUp?(): Promise<boolean>;
}

/** C is dense, so this errs on the side of too many tokens. */
export const CHARACTERS_PER_TOKEN = 3;
export const tokensIn = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_TOKEN);
