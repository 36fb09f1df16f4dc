// What a provider's error means for the run.
import { messageOf } from '../system/errors.js';
import { type Endpoint, nameOf, PROVIDERS } from './endpoint.js';
import type { Failure } from './transport.js';

export interface HttpError {
  readonly status: number;
  readonly message: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
}

const TOO_LONG =
  /context.?(length|size|window)|output limit|(prompt|input) is too long|maximum (number of|allowed number of output) tokens|max_(completion_)?tokens.{0,40}(too large|exceed|less than|at most)/i;

const brief = (text: string): string =>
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

export function httpFailure(endpoint: Endpoint, error: HttpError): Failure {
  const { status, message, body } = error;
  const said = `HTTP ${status}: ${brief(message)}`;
  const refused = (cause: string): Failure => ({ kind: 'refused', cause: `${cause} (${said})` });
  const variable = PROVIDERS[endpoint.provider].keys[0];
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
  if (status === 429) return { kind: 'busy', cause: `${nameOf(endpoint)} is rate-limited (${said})`, waitSeconds };
  if (status === 413 || TOO_LONG.test(body))
    return { kind: 'too long', cause: `the prompt does not fit the model's context (${said})` };
  return status >= 400 && status < 500 && status !== 408 && status !== 409
    ? { kind: 'rejected', cause: `the request was rejected (${said})` }
    : { kind: 'broken', cause: `the server at ${endpoint.baseUrl} failed (${said})`, waitSeconds };
}

export function networkFailure({ baseUrl }: Endpoint, error: unknown, hasTimedOut: boolean): Failure {
  const cause = hasTimedOut ? 'did not answer in time' : `cannot be reached (${brief(messageOf(error))})`;
  return { kind: 'unreachable', cause: `the server at ${baseUrl} ${cause}` };
}
