// Applies the user's contracts and lists of functions to an ApiSpec.
import picomatch from 'picomatch';
import type { Api } from '../program/api.js';
import type { Contract, Guarantee } from '../program/contract.js';
import { type Claim, printClaim, printExpression } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { ExpressionError, parseClaim, parseCondition } from '../program/parse-expression.js';
import { MAX_CLAIMS } from '../program/sequence.js';
import type { Settings } from '../build/settings.js';
import { UsageError } from '../system/errors.js';
import { allowingNull, type ClaimSource, requiring } from './claims.js';
import type { UserContracts } from './user-file.js';

export const SEE_THE_API = '`holdfast api` lists the functions.';
/** Leaves room for the mined invariants. */
export const MOST_PROMISES = MAX_CLAIMS - 8;

type FunctionSection = UserContracts['value']['functions'][string];

function amended(
  spec: ApiSpec,
  callable: Callable,
  { requires, ensures, nullable, drop }: FunctionSection,
  locate: UserContracts['locate'],
): Contract {
  const { name, params } = callable;
  const names = params.map((each) => each.name);
  const shortPlace = (key: string, text: string): string => locate('functions', name, key, text).replace(/.*\//, '');
  const refuse = (key: string, text: string, message: string): never => {
    throw new UsageError(
      `${locate('functions', name, key, text)}: ${message}`,
      'Correct that line. docs/contracts.md gives the syntax.',
    );
  };
  const parsed = <T>(key: string, text: string, parse: (text: string, callable: Callable, spec: ApiSpec) => T): T => {
    try {
      return parse(text, callable, spec);
    } catch (error) {
      if (error instanceof ExpressionError) return refuse(key, text, error.message);
      throw error;
    }
  };
  const spell = (claim: Claim): string => printClaim(claim, names);

  const dropped = drop.map((text) => spell(parsed('drop', text, parseClaim)));
  const own = ensures.map(({ that, ground }): Guarantee => {
    const claim = parsed('ensures', that, parseClaim);
    return {
      ...claim,
      ground: ground === 'mined' || ground === 'observed' ? 'mined' : 'declared',
      topic: spell(claim),
      basis: shortPlace('ensures', that),
    };
  });
  const isKept = (text: string): boolean => !dropped.includes(text) && !own.some((each) => spell(each) === text);
  const before = callable.contract;
  let contract: Contract = {
    ...before,
    dropped,
    ensures: [...own, ...before.ensures.filter((each) => isKept(spell(each)))].slice(0, MOST_PROMISES),
    limits: before.limits.filter(({ condition }) => !dropped.includes(printExpression(condition, names))),
    requires: before.requires.filter((condition) => !dropped.includes(printExpression(condition, names))),
    evidence: before.evidence.filter(({ topic }) => !dropped.includes(topic)),
  };
  const byUser = (key: string, text: string): ClaimSource => ({ source: 'user', detail: shortPlace(key, text) });
  for (const { that } of requires)
    contract = requiring(callable, contract, parsed('requires', that, parseCondition), byUser('requires', that));
  for (const subject of nullable) {
    const index = names.indexOf(subject);
    if (params[index]?.type.kind !== 'pointer')
      refuse('nullable', subject, `${name} has no pointer parameter ${subject}`);
    contract = allowingNull(callable, contract, index, byUser('nullable', subject));
  }
  return contract;
}

/** The user's entries come before, and in place of, what was read from the docs. */
export function withUserContracts(spec: ApiSpec, { value, locate }: UserContracts): ApiSpec {
  const changes = Object.entries(value.functions).flatMap(([name, entries]): [string, Contract][] => {
    const callable = spec.find(name);
    if (!callable && spec.api.leftOut.some((each) => each.name === name)) return [];
    if (!callable) throw new UsageError(`${locate('functions', name)}: the API has no function ${name}`, SEE_THE_API);
    return [[name, amended(spec, callable, entries, locate)]];
  });
  return spec.with(Object.fromEntries(changes));
}

/** The functions that a list of names and patterns in the settings stands for. */
export function listedFunctions(api: Api, settings: Settings, key: keyof Settings['functions']): string[] {
  const known = [...api.functions, ...api.leftOut].map(({ name }) => name);
  return settings.functions[key].flatMap((pattern) => {
    const isMatch = picomatch(pattern);
    const found = known.filter((name) => isMatch(name));
    if (found.length > 0) return found;
    throw new UsageError(
      `${settings.locate('functions', key, pattern)}: no function of the API matches "${pattern}"`,
      SEE_THE_API,
    );
  });
}
