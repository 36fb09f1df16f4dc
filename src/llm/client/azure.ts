// Azure serves OpenAI's API in two forms. Under /openai/v1 it is as OpenAI's own. In the dated form every request has
// an api-version, and all but those for Responses name a deployment in their path.
import type { ModelAddress } from './transport.js';

const DEPLOYMENT = /(?<=\/openai)\/deployments\/([^/]+)$/;
const V1 = /\/openai\/v1$/;
const HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/;
/** The last dated version that is generally available, and the first month whose versions have Responses. */
const VERSIONS = { stable: '2024-10-21', responses: '2025-03' };
/** Microsoft Entra's access tokens are JSON Web Tokens. */
const ACCESS_TOKEN = /^eyJ[\w-]*\.[\w-]+\.[\w-]+$/;

export const isAzure = ({ baseUrl, apiVersion }: ModelAddress): boolean => apiVersion !== undefined || V1.test(baseUrl);

/** Completes an address that names only the resource, or that lacks its version. Any other is left as it is. */
export function completedForAzure<T extends ModelAddress>(endpoint: T): T {
  const { baseUrl, apiVersion, model, api } = endpoint;
  const { origin, hostname, pathname } = new URL(baseUrl);
  if (DEPLOYMENT.test(baseUrl)) return { ...endpoint, apiVersion: apiVersion ?? VERSIONS.stable };
  const root = pathname === '/' ? `${origin}/openai` : baseUrl;
  if (!root.endsWith('/openai')) return endpoint;
  if (apiVersion === undefined) return HOST.test(hostname) ? { ...endpoint, baseUrl: `${root}/v1` } : endpoint;
  return { ...endpoint, baseUrl: api === 'responses' ? root : `${root}/deployments/${encodeURIComponent(model)}` };
}

/** The address without its deployment, which would answer in place of any other model that was named. */
export const withoutDeployment = (baseUrl: string): string => baseUrl.replace(DEPLOYMENT, '');

/** The same model through Responses, which takes the deployment's name in its body. */
export function forResponses<T extends ModelAddress>(endpoint: T): T {
  const { baseUrl, apiVersion = '' } = endpoint;
  const [root, deployment] = [withoutDeployment(baseUrl), DEPLOYMENT.exec(baseUrl)?.[1]];
  if (deployment === undefined) return { ...endpoint, api: 'responses' };
  const place = apiVersion >= VERSIONS.responses ? { baseUrl: root } : { baseUrl: `${root}/v1`, apiVersion: undefined };
  return { ...endpoint, ...place, model: deployment, api: 'responses' };
}

/** A key goes in `api-key`. Other servers have a path /openai/v1 too, so there it also stays a bearer token. */
export function azureHeaders(endpoint: ModelAddress, headers: Record<string, string>): Record<string, string> {
  const { key, apiVersion } = endpoint;
  const { authorization, ...others } = headers;
  if (!key || !authorization || !isAzure(endpoint) || ACCESS_TOKEN.test(key)) return headers;
  return { ...(apiVersion === undefined ? headers : others), 'api-key': key };
}
