// Which model to ask, and where. Only flags and the environment decide that, never a file of the project.
import { UsageError } from '../../system/errors.js';
import { completedForAzure, withoutDeployment } from './azure.js';
import type { ModelAddress, Tier } from './transport.js';

export const PROVIDERS = {
  openai: { address: 'https://api.openai.com', path: '/v1', keys: ['OPENAI_API_KEY'] },
  anthropic: { address: 'https://api.anthropic.com', path: '/v1', keys: ['ANTHROPIC_API_KEY'] },
  google: {
    address: 'https://generativelanguage.googleapis.com',
    path: '/v1beta',
    keys: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  },
  compatible: { address: undefined, path: '/v1', keys: ['HOLDFAST_API_KEY'] },
} as const;
type ProviderName = keyof typeof PROVIDERS;

export interface Endpoint extends ModelAddress {
  readonly provider: ProviderName;
}

export interface ModelFlags {
  readonly model?: string;
  readonly baseUrl?: string;
  readonly strongModel?: string;
  readonly strongBaseUrl?: string;
  readonly offline?: boolean;
  readonly dryRun?: boolean;
}

type Environment = Readonly<Record<string, string | undefined>>;

const isProvider = (name: string): name is ProviderName => Object.hasOwn(PROVIDERS, name);

function addressOf(provider: ProviderName, given: string | undefined): URL {
  const address = given ?? PROVIDERS[provider].address;
  const example = 'such as --base-url http://127.0.0.1:8080/v1';
  if (address === undefined) throw new UsageError('A compatible server has no usual address.', `Give it, ${example}.`);
  const url = URL.parse(address);
  // The address is never repeated here, since a wrong one may hold a secret.
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new UsageError('The base URL is no http or https address.', `Give one ${example}.`);
  if (url.username || url.password || [...url.searchParams.keys()].some((name) => name !== 'api-version'))
    throw new UsageError(
      'The base URL holds a password, or a query other than api-version.',
      `Leave that out, and put the key in ${PROVIDERS[provider].keys[0]}.`,
    );
  return url;
}

export function endpointOf(typed: string, baseUrl: string | undefined, env: Environment): Endpoint {
  const [, provider = '', model = ''] = /^([^:]*):(\S+)$/.exec(typed) ?? [];
  if (!isProvider(provider))
    throw new UsageError(
      `The model "${typed}" is not written as PROVIDER:NAME.`,
      `The providers are ${Object.keys(PROVIDERS).join(', ')}.`,
    );
  const key = PROVIDERS[provider].keys.map((name) => env[name]?.trim()).find(Boolean);
  if (key !== undefined && /[^ -~]/.test(key))
    throw new UsageError(
      `The key in ${PROVIDERS[provider].keys[0]} holds a line break or another character that no key has.`,
      'Copy it again.',
    );
  const { origin, pathname, searchParams } = addressOf(provider, baseUrl);
  const [, path = '', operation] = /^(.*?)(?:\/(chat\/completions|responses|embeddings))?\/*$/.exec(pathname) ?? [];
  const endpoint = completedForAzure<Endpoint>({
    ...{ provider, model, key, baseUrl: origin + path },
    apiVersion: searchParams.get('api-version') || undefined,
    api: operation === 'responses' ? 'responses' : 'chat',
  });
  return endpoint.baseUrl === origin ? { ...endpoint, baseUrl: origin + PROVIDERS[provider].path } : endpoint;
}

/**
 * The address of `first`'s server, if the model `typed` has the same provider. They share a key then, which must not go
 * to the provider's usual address if it was given for another. A different provider's key must not come here.
 */
export function sharedAddress({ provider, baseUrl, apiVersion }: Endpoint, typed: string): string | undefined {
  if (!typed.startsWith(`${provider}:`)) return undefined;
  return withoutDeployment(baseUrl) + (apiVersion ? `?api-version=${encodeURIComponent(apiVersion)}` : '');
}

/** Undefined when no model is turned on. */
export function endpointsFrom(flags: ModelFlags, env: Environment): Record<Tier, Endpoint> | undefined {
  const model = flags.model ?? (env.HOLDFAST_MODEL || undefined);
  if (model === undefined) {
    const stray = (['baseUrl', 'strongModel', 'strongBaseUrl', 'offline', 'dryRun'] as const).find((key) => flags[key]);
    if (!stray) return undefined;
    throw new UsageError(
      `--${stray.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} needs a model.`,
      'Name one with --model PROVIDER:NAME.',
    );
  }
  const cheap = endpointOf(model, flags.baseUrl ?? (env.HOLDFAST_BASE_URL || undefined), env);
  const strong = flags.strongModel ?? (env.HOLDFAST_STRONG_MODEL || model);
  const own = flags.strongBaseUrl ?? (env.HOLDFAST_STRONG_BASE_URL || undefined);
  if (strong === model && own === undefined) return { cheap, strong: cheap };
  return { cheap, strong: endpointOf(strong, own ?? sharedAddress(cheap, strong), env) };
}

export const nameOf = ({ provider, model }: Endpoint): string => `${provider}:${model}`;
