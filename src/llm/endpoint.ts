// Which model to ask, and where. Only flags and the environment decide that, never a file of the project.
import { UsageError } from '../system/errors.js';
import type { Tier } from './transport.js';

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
export type ProviderName = keyof typeof PROVIDERS;

export interface Endpoint {
  readonly provider: ProviderName;
  readonly model: string;
  readonly baseUrl: string;
  readonly key: string | undefined;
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

function baseUrlOf(provider: ProviderName, given: string | undefined): string {
  const address = given ?? PROVIDERS[provider].address;
  const example = 'such as --base-url http://127.0.0.1:8080/v1';
  if (address === undefined) throw new UsageError('A compatible server has no usual address.', `Give it, ${example}.`);
  const url = URL.parse(address);
  // The address is never repeated here, since a wrong one may hold a secret.
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new UsageError('The base URL is no http or https address.', `Give one ${example}.`);
  if (url.username || url.password || url.search)
    throw new UsageError(
      'The base URL holds a password or a query.',
      `Leave that out, and put the key in ${PROVIDERS[provider].keys[0]}.`,
    );
  return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || PROVIDERS[provider].path);
}

export function endpointOf(typed: string, baseUrl: string | undefined, env: Environment): Endpoint {
  const [, provider = '', model = ''] = /^([^:]*):(\S+)$/.exec(typed) ?? [];
  if (!isProvider(provider))
    throw new UsageError(
      `The model "${typed}" is not written as PROVIDER:NAME.`,
      `The providers are ${Object.keys(PROVIDERS).join(', ')}.`,
    );
  const key = PROVIDERS[provider].keys.map((name) => env[name]?.trim()).find(Boolean);
  return { provider, model, baseUrl: baseUrlOf(provider, baseUrl), key };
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
  // One provider's key must not go to the server that was named for another.
  const shared = strong.startsWith(`${cheap.provider}:`) ? cheap.baseUrl : undefined;
  return { cheap, strong: endpointOf(strong, flags.strongBaseUrl ?? (env.HOLDFAST_STRONG_BASE_URL || shared), env) };
}

export const nameOf = ({ provider, model }: Endpoint): string => `${provider}:${model}`;
