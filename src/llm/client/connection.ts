// The one way onto the network: through the proxy that the environment names, if it names one.
import { LIMITS } from '../../program/limits.js';
import { UsageError } from '../../system/errors.js';
import { azureHeaders } from './azure.js';
import type { Endpoint } from './endpoint.js';

const PROBE_SECONDS = 5;

/** As curl reads it: the lower-case name first, an empty value as none, and http where there is no scheme. */
function proxyIn(variable: string): string {
  const given = process.env[variable.toLowerCase()] || process.env[variable] || '';
  const address = given === '' || given.includes('://') ? given : `http://${given}`;
  // The address is not repeated, since it may hold a password.
  if (address !== '' && !/^(https?|socks5?):$/.test(URL.parse(address)?.protocol ?? ''))
    throw new UsageError(`${variable} is no proxy's address.`, 'Write it as http://HOST:PORT.');
  return address;
}

/** Throws if a variable is malformed, since nothing may then go round the proxy. */
export function checkProxies(): void {
  proxies();
}

function proxies(): { httpProxy: string; httpsProxy: string; noProxy: string } {
  return {
    httpProxy: proxyIn('HTTP_PROXY'),
    httpsProxy: proxyIn('HTTPS_PROXY'),
    noProxy: process.env.no_proxy || process.env.NO_PROXY || '',
  };
}

function fetchWith(limits: { headersTimeout?: number; bodyTimeout?: number; maxResponseSize?: number }): typeof fetch {
  return async (input, init) => {
    const { EnvHttpProxyAgent, fetch: send } = await import('undici');
    const dispatcher = new EnvHttpProxyAgent({ ...proxies(), ...limits, pipelining: 0 });
    try {
      return await (send as unknown as typeof fetch)(input, { ...init, dispatcher } as unknown as RequestInit);
    } finally {
      // Not awaited: closing ends only when the caller has read the body.
      void dispatcher.close();
    }
  };
}

/** For a model's files, which are large and lie behind redirects. */
export const download: typeof fetch = async (input, init) => {
  const { body, status, statusText, headers } = await fetchWith({})(input, init);
  // Transformers.js saves only an instance of Node's own Response.
  return new Response(body, { status, statusText, headers: [...headers] });
};

/** A redirect is not followed, since the key would go with it. Only the caller's signal ends a slow request. */
const request: typeof fetch = (input, init) =>
  fetchWith({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LIMITS.replyBytes })(input, {
    ...init,
    redirect: 'manual',
  });

/** A question about the server itself, with no source in it. Undefined if nothing answers. */
export function probe(url: string, key?: string): Promise<Response | undefined> {
  const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  return request(url, { headers, signal: AbortSignal.timeout(PROBE_SECONDS * 1000) }).catch(() => undefined);
}

/** The options of an AI SDK provider. */
export function connectionTo(endpoint: Endpoint): { baseURL: string; apiKey: string; fetch: typeof fetch } {
  const { baseUrl, apiVersion, key = '' } = endpoint;
  return {
    baseURL: baseUrl,
    // Given none at all, the SDK would take one from the environment that is meant for another server.
    apiKey: key,
    fetch(input, init) {
      const [url, headers] = [new URL(input instanceof Request ? input.url : input), new Headers(init?.headers)];
      if (apiVersion) url.searchParams.set('api-version', apiVersion);
      if (!key) headers.delete('authorization');
      return request(url, { ...init, headers: azureHeaders(endpoint, Object.fromEntries(headers)) });
    },
  };
}

/** A shorter one is a placeholder such as "none", which may well occur in an answer. */
const SHORTEST_SECRET = 6;

export function withoutKey({ key = '' }: Endpoint, text: string): string {
  return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, '[key]');
}
