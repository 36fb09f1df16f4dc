// What a provider's error means for the run.
import { LIMITS } from '../../program/limits.js';
import { plural } from '../../program/words.js';
import { messageOf } from '../../system/errors.js';
import { withoutKey } from './connection.js';
import { type Endpoint, nameOf, PROVIDERS } from './endpoint.js';
import type { RequestFailure } from './transport.js';

interface HttpError {
  readonly status: number;
  readonly message: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
}

const TOO_LONG = [
  /context.?(length|size|window)|(prompt|input) is too long|maximum (number of|allowed number of output) tokens/i,
  /max_(completion_|output_)?tokens.{0,40}(too large|exceed|less than|at most|above maximum)/i,
];
/** OpenAI's, for a request that alone is larger than the account's tokens for a minute. No wait would help. */
const TOO_LARGE_FOR_ACCOUNT = /Request too large/i;
const OUTPUT = {
  spent: /output limit was reached|(higher|larger|increase|increasing|raise) \W?max_(completion_|output_)?tokens/i,
  belowMinimum: /max_(completion_|output_)?tokens.{0,40}(below minimum|too (small|low)|must be (greater|at least))/i,
};
const FILTERED =
  /"(content_filter|content_policy_violation|invalid_prompt|ResponsibleAIPolicyViolation)"|content filtering policy/;

export const OVERSIZED = {
  kind: 'rejected',
  cause: `its answer is longer than ${plural(LIMITS.answerCharacters, 'character')}`,
  isUncounted: true,
} as const;

export const brief = (text: string): string =>
  text
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .trim()
    .slice(0, 300);

/** Retry-After is seconds or a date. OpenAI also sends milliseconds, and Google puts the delay in the body. */
export function waitSecondsOf({ headers, body }: Pick<HttpError, 'headers' | 'body'>, now: number): number | undefined {
  const after = headers['retry-after'];
  const seconds = [
    Number(headers['retry-after-ms'] || undefined) / 1000,
    Number(after || undefined),
    (Date.parse(after ?? '') - now) / 1000,
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]),
  ].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}

export function missingKey({ provider, key }: Endpoint): RequestFailure | undefined {
  if (key || provider === 'compatible') return undefined;
  return { kind: 'refused', cause: `there is no API key in ${PROVIDERS[provider].keys[0]}` };
}

function httpFailure(endpoint: Endpoint, error: HttpError): RequestFailure {
  const { status, message, body } = error;
  const said = `HTTP ${status}: ${brief(message)}`;
  const refused = (cause: string): RequestFailure => ({ kind: 'refused', cause: `${cause} (${said})` });
  const variable = PROVIDERS[endpoint.provider].keys[0];
  if (FILTERED.test(body)) return { kind: 'declined', cause: `a content filter stopped the request (${said})` };
  if (status === 401 || status === 403 || /API_KEY_INVALID|API key not valid/.test(body))
    return refused(
      endpoint.key ? `the API key in ${variable} was refused` : `the server wants an API key in ${variable}`,
    );
  if (status === 402 || /insufficient_quota|credit balance/.test(body))
    return refused('the account has no credit left');
  if (status === 404 || (status === 400 && /model_not_found|(invalid|unknown|no such) model/i.test(body)))
    return refused(`${endpoint.baseUrl} has no model ${endpoint.model}`);
  if (status >= 300 && status < 400) return refused(`${endpoint.baseUrl} redirects, and a key follows no redirect`);
  const waitSeconds = waitSecondsOf(error, Date.now());
  const server = `the server at ${endpoint.baseUrl}`;
  if (status === 429 && !TOO_LARGE_FOR_ACCOUNT.test(body))
    return { kind: 'busy', cause: `${nameOf(endpoint)} is rate-limited (${said})`, waitSeconds };
  // A 503 that gives no sign of passing may as well come from a gateway whose server is down.
  if (status === 529 || (status === 503 && (waitSeconds !== undefined || /loading|overloaded|busy/i.test(body))))
    return { kind: 'busy', cause: `${server} is not ready (${said})`, waitSeconds };
  if (status === 502 || status === 503)
    return { kind: 'unreachable', cause: `${server} failed (${said})`, waitSeconds };
  if (status === 408 || status === 504 || status === 524)
    return { kind: 'timed out', cause: `${server} did not answer in time (${said})`, waitSeconds, isUncounted: true };
  if (OUTPUT.spent.test(body) || OUTPUT.belowMinimum.test(body)) {
    const cause = `it needs more output tokens, so raise llm.context_tokens (${said})`;
    return { kind: 'exhausted', cause, isUncounted: OUTPUT.spent.test(body) };
  }
  if (status === 413 || status === 429 || TOO_LONG.some((pattern) => pattern.test(body)))
    return { kind: 'too long', cause: `the prompt does not fit the model's context (${said})` };
  // The SDK gives a response that failed on the server the status 400.
  if (status >= 400 && status < 500 && status !== 409 && !/"code":\s*"(server_error|rate_limit_exceeded)"/.test(body))
    return { kind: 'rejected', cause: `the request was rejected (${said})` };
  return { kind: 'broken', cause: `${server} failed (${said})`, waitSeconds };
}

export const causesOf = (error: unknown): Error[] => (error instanceof Error ? [error, ...causesOf(error.cause)] : []);

/** `error` is what a call of the AI SDK threw. */
export async function failureFrom(endpoint: Endpoint, error: unknown, hasTimedOut: boolean): Promise<RequestFailure> {
  const { APICallError } = await import('ai');
  const [server, message] = [`the server at ${endpoint.baseUrl}`, withoutKey(endpoint, messageOf(error))];
  const causes = causesOf(error);
  if (causes.some(({ name }) => name === 'ResponseExceededMaxSizeError')) return OVERSIZED;
  if (hasTimedOut) return { kind: 'timed out', cause: `${server} did not answer in time`, isUncounted: true };
  const [, tunnel] = /Proxy response \((\d+)\)/.exec(causes.map(messageOf).join()) ?? [];
  if (tunnel !== undefined) {
    const cause = `the proxy answers HTTP ${tunnel} for ${endpoint.baseUrl}, so check HTTP(S)_PROXY and NO_PROXY`;
    return { kind: tunnel.startsWith('5') ? 'unreachable' : 'refused', cause };
  }
  if (!APICallError.isInstance(error)) return { kind: 'broken', cause: `${server} failed (${brief(message)})` };
  const { statusCode: status, responseBody: body, responseHeaders: headers = {} } = error;
  if (status === undefined) return { kind: 'unreachable', cause: `${server} cannot be reached (${brief(message)})` };
  if (status === 200 && body === undefined)
    return { kind: 'broken', cause: `${server} broke off its reply (${brief(message)})`, isUncounted: true };
  return httpFailure(endpoint, { status, message, headers, body: body ?? '' });
}
