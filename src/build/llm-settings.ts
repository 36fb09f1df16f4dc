// How a model is used, once a flag or the environment has turned one on.
import { z } from 'zod';
import { UsageError } from '../system/errors.js';
import { duration, flag, truth, whole } from './values.js';

/** The parts that can be left out, one for each of LISA's ablations. `mined` and `docs` are the two halves of `knowledge`. */
export const PARTS = [
  'rules',
  'feedback',
  'examples',
  'repair',
  'chunks',
  'knowledge',
  'mined',
  'docs',
  'engine',
] as const;
/** The parts of `holdfast unit` that can be left out: CITYWALK's six ablations, and the three phases that make up `fixing`. */
const UNIT_PARTS = [
  'configuration',
  'dependencies',
  'intention',
  'steps',
  'guidelines',
  'fixing',
  'syntax-rules',
  'compile-rules',
  'model-fix',
] as const;
export type LlmPart = (typeof PARTS | typeof UNIT_PARTS)[number];

/** To leave out a part leaves out those that it contains. */
const CONTAINED_IN: Partial<Record<LlmPart, LlmPart>> = {
  mined: 'knowledge',
  docs: 'knowledge',
  'syntax-rules': 'fixing',
  'compile-rules': 'fixing',
  'model-fix': 'fixing',
};

const amount = z.number('expected an amount').min(0, 'expected an amount that is not negative');
const parts = z.array(z.enum([...PARTS, ...UNIT_PARTS], `expected any of ${[...PARTS, ...UNIT_PARTS].join(', ')}`));

export const llmSchema = z.strictObject({
  max_requests: whole(1).default(200),
  max_tokens: whole(1).optional(),
  max_cost: amount.optional(),
  /** The price of a million tokens, by PROVIDER:NAME. */
  prices: z.record(z.string(), z.strictObject({ input: amount, output: amount })).default({}),
  concurrency: whole(1, 64).default(4),
  context_tokens: whole(1000).default(16_000),
  timeout: duration.default(120),
  grace: duration.default(30),
  public_only: truth.default(false),
  without: parts.default([]),
});
export type LlmSettings = z.infer<typeof llmSchema>;

export interface LlmFlags {
  readonly maxRequests?: string;
  readonly maxTokens?: string;
  readonly maxCost?: string;
  readonly publicOnly?: boolean;
  readonly without?: string;
}

export function withLlmFlags(settings: LlmSettings, flags: LlmFlags): LlmSettings {
  const { shape } = llmSchema;
  const listed = z.preprocess((typed) => String(typed).split(/ *, */), parts);
  return {
    ...settings,
    max_requests: flag('max-requests', flags.maxRequests, shape.max_requests, settings.max_requests),
    max_tokens: flag('max-tokens', flags.maxTokens, shape.max_tokens, settings.max_tokens),
    max_cost: flag('max-cost', flags.maxCost, shape.max_cost, settings.max_cost),
    public_only: flags.publicOnly ?? settings.public_only,
    without: flag('without', flags.without, listed, settings.without),
  };
}

export function uses({ without }: LlmSettings, part: LlmPart): boolean {
  return !without.includes(part) && !without.includes(CONTAINED_IN[part] ?? part);
}

/** A limit in money means nothing for a model whose price is unknown. */
export function checkPrices({ max_cost, prices }: LlmSettings, models: readonly string[]): void {
  const unpriced = models.find((name) => !Object.hasOwn(prices, name));
  if (max_cost !== undefined && unpriced !== undefined)
    throw new UsageError(
      `There is a limit on cost, and no price for ${unpriced}.`,
      `Add "${unpriced}" = { input = ..., output = ... } under [llm.prices] in holdfast.toml, for a million tokens.`,
    );
}
